import { JackinError, usageError } from "../../shared/errors.ts";
import { columns } from "../../shared/text.ts";
import type { Manifest } from "../instances/manifest.ts";
import { parseSelector } from "../instances/selector.ts";
import { isLive, type Observed, stateLabel } from "../instances/state.ts";
import type { Host } from "./host.ts";
import { observeAll } from "./observe.ts";

export function projectLabel({ workspace, directory }: Manifest): string {
  return workspace ?? directory;
}

export function nothingMatches(typed: string): JackinError {
  return new JackinError("no-instance", `No instance matches "${typed.trim()}".`, {
    fix: "Use `jackin load` to start one; `jackin status` lists those that exist.",
  });
}

export function ambiguous(what: string, matches: readonly Observed[], fix = "Name one by its ID."): JackinError {
  const rows = matches.map(({ instance, state }) => [
    instance.id,
    instance.container,
    stateLabel(state),
    projectLabel(instance),
  ]);
  return new JackinError("ambiguous", `${matches.length} instances match ${what}.`, { detail: columns(rows), fix });
}

interface Selection {
  /** An ID or a container's name, rather than a role. */
  exact: boolean;
  instances: Manifest[];
}

/** A role matches its open instances; an ID or a name also finds a finished one. */
export function matchSelector({ store }: Host, typed: string): Selection {
  const { kind, text, id } = parseSelector(typed);
  const named = id === undefined ? undefined : store.get(id);
  if (kind === "container") return { exact: true, instances: named?.container === text ? [named] : [] };
  if (named) return { exact: true, instances: [named] };
  const instances = store.list().instances.filter(({ role }) => role.selector === text || role.name === text);
  return { exact: false, instances };
}

/** The one that is meant, where only one of several is live. */
export function soleOrLive(matches: readonly Observed[]): Manifest | undefined {
  const live = matches.length === 1 ? matches : matches.filter(({ state }) => isLive(state));
  return live.length === 1 ? live[0]?.instance : undefined;
}

export async function selectOne(host: Host, typed: string): Promise<Manifest> {
  const { instances } = matchSelector(host, typed);
  if (!instances[0]) throw nothingMatches(typed);
  if (instances.length === 1) return instances[0];
  const matches = await observeAll(host, instances);
  const chosen = soleOrLive(matches);
  if (!chosen) throw ambiguous(`the role ${typed.trim()}`, matches);
  return chosen;
}

/** For removal, which never guesses among several. `eligible` narrows a role's instances. */
export async function selectMany(
  host: Host,
  typed: string,
  all: boolean,
  eligible: (observed: Observed) => boolean = () => true,
): Promise<Manifest[]> {
  const { exact, instances } = matchSelector(host, typed);
  if (exact && all) throw usageError("--all goes with a role, not with one instance.", "Leave it out.");
  const matches = (await observeAll(host, instances)).filter((observed) => exact || eligible(observed));
  if (matches.length === 0) throw nothingMatches(typed);
  if (matches.length > 1 && !all)
    throw ambiguous(`the role ${typed.trim()}`, matches, "Name one by its ID, or add --all.");
  return matches.map(({ instance }) => instance);
}
