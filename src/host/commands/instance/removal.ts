import { note, print, printError } from "../../../shared/cli/output.ts";
import { EXIT, toJackinError } from "../../../shared/errors.ts";
import { parseSelector } from "../../instances/selector.ts";
import type { Observed } from "../../instances/state.ts";
import { reviewShared } from "../../isolation/review/offer.ts";
import type { Host } from "../../operations/host.ts";
import { eject, findStray, purge, type Removable } from "../../operations/remove.ts";
import { selectMany } from "../../operations/select.ts";
import { isInteractive } from "../../terminal/prompts.ts";

export const selectorArgument = { help: "An instance ID, a container name or a role" } as const;
export const allFlag = { help: "Every instance of the role" } as const;
export const forceFlag = { help: "Delete unsaved work too; it is kept in a bundle for 30 days" } as const;

export async function selectRemovable(
  host: Host,
  typed: string,
  all: boolean,
  eligible?: (observed: Observed) => boolean,
): Promise<Removable[]> {
  await host.engine.info();
  const stray = await findStray(host, parseSelector(typed).id);
  return stray ? [stray] : selectMany(host, typed, all, eligible);
}

/** One failure stops none of the others. Gives the targets that succeeded. */
async function each(
  targets: readonly Removable[],
  verb: string,
  work: (target: Removable) => Promise<string[]>,
): Promise<Removable[]> {
  const done: Removable[] = [];
  const attempt = async (target: Removable): Promise<void> => {
    for (const message of await work(target)) note(message);
    print(`${verb} ${target.container}.`);
    done.push(target);
  };
  await Promise.all(targets.map((target) => attempt(target).catch((error) => printError(toJackinError(error), false))));
  return done;
}

interface Removal {
  eject: boolean;
  purge: boolean;
  force?: boolean;
}

/** Resolves to the exit status. */
export async function removeAll(host: Host, targets: readonly Removable[], removal: Removal): Promise<number> {
  let left = removal.eject ? await each(targets, "Ejected", (target) => eject(host, target)) : targets;
  await reviewShared({ paths: host.paths, ids: left.map(({ id }) => id), interactive: isInteractive() });
  if (removal.purge) left = await each(left, "Purged", (target) => purge(host, target, removal.force ?? false));
  return left.length === targets.length ? EXIT.ok : EXIT.failure;
}
