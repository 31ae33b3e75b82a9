// Writes docs/commands.md from the command tree.
import { jackin } from "../src/host/commands/index.ts";
import type { Command, Entry } from "../src/shared/cli/command.ts";
import { flagRow, usageOf } from "../src/shared/cli/help.ts";
import { markdownTable } from "./lib/markdown.ts";
import { ROOT } from "./lib/root.ts";

export const PAGE = `${ROOT}/docs/commands.md`;

const INTRODUCTION = `# Commands

<!-- Written by \`bun scripts/command-reference.ts\`. -->

Every command takes \`--help\`, and \`--debug\`, which prints each external command and engine call and writes them to a
diagnostics file, secrets removed. With \`--format json\`, stdout is one object with \`"schema_version": "v1"\`; a failure
has an \`error\` with \`code\`, \`message\` and \`fix\`. \`NO_COLOR\` turns colour off.

The exit status is 0 for success, 1 for a failure, 2 for bad usage, 3 when displaced or blocked, 124 after a time-out
and 130 when cancelled.`;

export interface Listed {
  name: string;
  entry: Entry;
  command: Command;
}

/** Every command below `entry` that is not hidden. */
export async function listCommands(name: string, entry: Entry): Promise<Listed[]> {
  const command = (await entry.load?.())?.default;
  const children = Object.entries(entry.commands ?? {}).filter(([, { hidden }]) => !hidden);
  const below = await Promise.all(children.map(([word, child]) => listCommands(`${name} ${word}`, child)));
  return [...(command ? [{ name, entry, command }] : []), ...below.flat()];
}

function section({ name, entry, command }: Listed): string {
  const args = Object.entries(command.args ?? {}).map(([key, { help, choices }]) => [
    key.toUpperCase(),
    choices ? `${help} (${choices.join(", ")})` : help,
  ]);
  const rows = [...args, ...Object.entries(command.flags ?? {}).map(flagRow)].map(([word = "", help = ""]) => [
    `\`${word.trim()}\``,
    help,
  ]);
  return [
    `## ${name}`,
    `\`${usageOf(name, command)}\``,
    [`${entry.summary}.`, command.description].filter(Boolean).join(" "),
    rows.length > 0 && markdownTable(["Argument", "Meaning"], rows),
    `\`\`\`sh\n${command.examples.join("\n")}\n\`\`\``,
  ]
    .filter(Boolean)
    .join("\n\n");
}

export async function commandReference(): Promise<string> {
  return `${[INTRODUCTION, ...(await listCommands(jackin.name, jackin)).map(section)].join("\n\n")}\n`;
}

if (import.meta.main) await Bun.write(PAGE, await commandReference());
