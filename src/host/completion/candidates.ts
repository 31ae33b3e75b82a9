import { type Command, type Entry, GLOBAL_FLAGS, takesValue } from "../../shared/cli/command.ts";
import { locate } from "../../shared/cli/run.ts";

export interface Candidate {
  word: string;
  hint?: string;
}

export type Kind = "instances" | "workspaces" | "roles";

/** By an argument's name or a flag's placeholder. Whatever else takes a value completes as a file. */
const KINDS: Record<string, Kind[]> = {
  selector: ["instances"],
  instance: ["instances"],
  workspace: ["workspaces"],
  target: ["workspaces"],
  role: ["roles"],
};

interface Slot {
  name: string;
  choices?: readonly string[] | undefined;
}

/** What the next word fills: a flag's value, a positional argument, or nothing. */
function nextSlot(command: Command | undefined, words: readonly string[]): (Slot & { isValue: boolean }) | undefined {
  const flags = Object.entries(command?.flags ?? {});
  let position = 0;
  for (let index = 0; index < words.length; index++) {
    const word = words[index] ?? "";
    const flag = flags.find(([name, { short }]) => word === `--${name}` || word === `-${short}`)?.[1];
    if (!word.startsWith("-")) position++;
    else if (flag && takesValue(flag) && ++index === words.length) {
      return { name: flag.value?.toLowerCase() ?? "", choices: flag.choices, isValue: true };
    }
  }
  const argument = Object.entries(command?.args ?? {})[position];
  return argument && { name: argument[0], choices: argument[1].choices, isValue: false };
}

/** What the last of `typed`, which may be empty, can become. Nothing means that the shell should offer files. */
export async function candidates(
  root: Entry,
  typed: string[],
  list: (kind: Kind) => Promise<Candidate[]>,
): Promise<Candidate[]> {
  const partial = typed.at(-1) ?? "";
  const { name, entry, words } = locate("", root, typed.slice(0, -1));
  if (words.includes("--")) return [];
  const command = (await entry.load?.())?.default;
  const slot = nextSlot(command, words);
  let all: Candidate[];
  if (partial.startsWith("-") && !slot?.isValue) {
    all = Object.entries({ ...command?.flags, ...GLOBAL_FLAGS }).map(([flag, { help }]) => ({
      word: `--${flag}`,
      hint: help,
    }));
  } else if (slot?.choices) {
    all = slot.choices.map((word) => ({ word }));
  } else if (slot) {
    const existingWorkspace = slot.name === "name" && /^ workspace (?!create)/.test(name);
    all = (await Promise.all((KINDS[existingWorkspace ? "workspace" : slot.name] ?? []).map(list))).flat();
  } else {
    all = Object.entries(entry.commands ?? {}).flatMap(([word, { hidden, summary }]) =>
      hidden ? [] : { word, hint: summary },
    );
  }
  return all.filter(({ word }) => word.startsWith(partial));
}
