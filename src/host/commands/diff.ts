import { isatty } from "node:tty";
import { defineCommand, formatFlag } from "../../shared/cli/command.ts";
import { note, paint, print, printJson, warn, writeAll } from "../../shared/cli/output.ts";
import { cleanLine, cleanText, columns } from "../../shared/text.ts";
import { describeChanges, type MountDiff } from "../isolation/merge/diff.ts";
import { openHost } from "../operations/host.ts";
import { selectOne } from "../operations/select.ts";
import { diffInstance } from "../operations/work.ts";
import { selectorArgument } from "./instance/removal.ts";

const STYLES = [
  [/^(?:diff |index |--- |\+\+\+ )/, "bold"],
  [/^@@/, "cyan"],
  [/^\+/, "green"],
  [/^-/, "red"],
] as const;

/** Controls are shown, not dropped: a reviewer should see that a file holds them. */
function forTerminal(patch: Buffer): string {
  const visible = patch
    .toString()
    .replace(/^GIT binary patch\n(?:(?!diff ).*\n)*/gm, "Binary files differ\n")
    .replace(/\r$/gm, "")
    .replace(
      /[^\P{Cc}\n\t]|\p{Bidi_Control}/gu,
      (control) => `<U+${control.charCodeAt(0).toString(16).padStart(4, "0")}>`,
    );
  const coloured = (line: string): string => {
    const style = STYLES.find(([pattern]) => pattern.test(line))?.[1];
    return style ? paint(style, line) : line;
  };
  return cleanText(visible).split("\n").map(coloured).join("\n");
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
