import { defineCommand, formatFlag } from "../../../shared/cli/command.ts";
import { note, print, printError, printJson } from "../../../shared/cli/output.ts";
import { EXIT, JackinError, toJackinError, usageError } from "../../../shared/errors.ts";
import { redact } from "../../../shared/trace.ts";
import { withProgress } from "../../cockpit/progress.ts";
import type { Manifest } from "../../instances/manifest.ts";
import type { Observed } from "../../instances/state.ts";
import { currentDirectory } from "../../operations/directories.ts";
import { resume, wasInterrupted } from "../../operations/fleet/resume.ts";
import { candidatesAt } from "../../operations/hardline/candidates.ts";
import { type Host, openHost } from "../../operations/host.ts";
import { isRecoverable } from "../../operations/launch/recovery.ts";
import { repairAll } from "../../operations/repair.ts";
import { ambiguous, matchSelector, nothingMatches } from "../../operations/select.ts";
import { selector } from "./common.ts";

/** Starting agents is heavy, and a machine that has just booted is busy. */
const AT_ONCE = 4;

async function choose(host: Host, open: Observed[], typed: string | undefined, all: boolean): Promise<Manifest[]> {
  let meant = open.map(({ instance }) => instance);
  if (typed !== undefined) {
    const { exact, instances } = matchSelector(host, typed);
    if (instances.length === 0) throw nothingMatches(typed);
    if (exact && all) throw usageError("--all goes with a role, not with one instance.", "Leave it out.");
    meant = instances;
  } else if (!all) {
    meant = await candidatesAt(host, meant, currentDirectory()).catch(() => {
      const fix = "Name an instance, or use `jackin resume --all`.";
      throw new JackinError("no-instance", "There is nothing to resume in this directory.", { fix });
    });
  }
  if (!all && meant.length === 1) return meant;
  const matches = open.filter(({ instance }) => meant.some(({ id }) => id === instance.id));
  const interrupted = matches.filter(wasInterrupted);
  const dead = all || interrupted.length > 0 ? interrupted : matches.filter(isRecoverable);
  if (!all && dead.length > 1) {
    throw ambiguous(typed ?? "this directory", dead, "Name one by its ID, or add --all.");
  }
  return dead.map(({ instance }) => instance);
}

export default defineCommand({
  description:
    "After a reboot, an engine restart or a crash, it starts instances again in the background, with their tabs, " +
    "splits, names, folders, recent history and conversations.",
  args: { selector: { help: `${selector.help} (default: this directory's)` } },
  flags: { all: { help: "Every instance that was interrupted; ejected ones stay as they are" }, format: formatFlag },
  examples: ["jackin resume --all", "jackin resume k7p9m2xq"],
  async run({ args, flags }) {
    const json = flags.format === "json";
    const host = openHost();
    const [{ observed, messages }] = await Promise.all([repairAll(host), host.engine.info()]);
    for (const message of messages) note(message);
    const queue = await choose(host, observed, args.selector, flags.all);
    const resumed: object[] = [];
    const failed: object[] = [];
    if (queue.length === 0 && !json) note("Nothing to resume.");

    const resumeOne = async ({ id, container }: Manifest): Promise<void> => {
      try {
        const title = `Resuming ${id}`;
        const { started } = await withProgress({ title, plain: true }, (progress) => resume(host, { id }, progress));
        resumed.push({ instance_id: id, container, already_running: !started });
        if (!json) print(`${id} ${container} ${started ? "resumed" : "was running"}`);
      } catch (thrown) {
        const error = toJackinError(thrown);
        if (!flags.all || error.exit === EXIT.cancelled) throw error;
        const { code, message, fix = null } = error;
        failed.push({ instance_id: id, container, error: { code, message: redact(message), fix } });
        printError(new JackinError(code, `${id} is not resumed: ${message}`, error), false);
      }
    };
    const work = async (): Promise<void> => {
      for (let next = queue.shift(); next; next = queue.shift()) await resumeOne(next);
    };
    // Each must have cleaned up before a cancellation ends the process.
    for (const end of await Promise.allSettled(Array.from({ length: AT_ONCE }, work))) {
      if (end.status === "rejected") throw end.reason;
    }
    if (json) printJson({ resumed, failed });
    return failed.length > 0 ? EXIT.failure : EXIT.ok;
  },
});
