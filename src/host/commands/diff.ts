import { isatty } from "node:tty";
import { defineCommand, formatFlag } from "../../shared/cli/command.ts";
import { note, paint, print, printJson, warn, writeAll } from "../../shared/cli/output.ts";
import { cleanLine, columns } from "../../shared/text.ts";
import { describeChanges, type MountDiff } from "../isolation/merge/diff.ts";
import { patchLines } from "../isolation/merge/patch-text.ts";
import { openHost } from "../operations/host.ts";
import { selectOne } from "../operations/select.ts";
import { diffInstance } from "../operations/work.ts";
import { selectorArgument } from "./instance/removal.ts";

const STYLES = { file: "bold", hunk: "cyan", added: "green", deleted: "red" } as const;

function forTerminal(patch: Buffer): string {
  return patchLines(patch)
    .map(({ text, kind }) => (kind === "context" ? text : paint(STYLES[kind], text)))
    .join("\n");
}

function printStat({ files }: MountDiff): void {
  const rows = files.map(({ path, added, deleted }) =>
    added === null
      ? [cleanLine(path), "binary"]
      : [cleanLine(path), paint("green", `+${added}`), paint("red", `-${deleted}`)],
  );
  print(`${columns(rows, " ")}\n ${describeChanges(files)}`);
}

export default defineCommand({
  description:
    "Compares each isolated checkout, with its uncommitted and untracked files, to the commit that it started on. " +
    "The instance need not be running.",
  args: { selector: { ...selectorArgument, required: true } },
  flags: { stat: { help: "Only count the changed lines of each file" }, format: formatFlag },
  examples: ["jackin diff k7p9m2xq --stat", "jackin diff k7p9m2xq | git apply"],
  async run({ args, flags }) {
    const host = openHost();
    const instance = await selectOne(host, args.selector);
    const diffs = await diffInstance(host, instance, { patch: !flags.stat });
    for (const warning of diffs.flatMap(({ warnings }) => warnings)) warn(warning);
    if (flags.format === "json") {
      const mounts = diffs.map((diff) => ({ ...diff, patch: flags.stat ? null : diff.patch.toString() }));
      printJson({ instance_id: instance.id, mounts });
      return;
    }
    for (const diff of diffs) {
      if (diffs.length > 1) print(paint("bold", `# ${diff.dst}`));
      if (diff.files.length === 0) note(`No changes in ${diff.dst}.`);
      else if (flags.stat) printStat(diff);
      else writeAll(1, isatty(1) ? forTerminal(diff.patch) : diff.patch);
    }
  },
});
