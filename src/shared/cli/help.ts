import { columns } from "../text.ts";
import { type Command, type Entry, type Flag, GLOBAL_FLAGS, takesValue } from "./command.ts";

export function flagRow([name, flag]: [string, Flag]): [string, string] {
  const value = takesValue(flag) ? ` ${flag.value ?? flag.choices?.join("|")}` : "";
  const notes = [flag.value && flag.choices?.join(", "), flag.required && "required", flag.repeat && "repeatable"];
  const note = notes.filter(Boolean).join("; ");
  return [`${flag.short ? `-${flag.short}, ` : "    "}--${name}${value}`, note ? `${flag.help} (${note})` : flag.help];
}

export function usageOf(name: string, command: Command): string {
  const args = Object.entries(command.args ?? {}).map(([key, { required }]) =>
    required ? key.toUpperCase() : `[${key.toUpperCase()}]`,
  );
  return [name, ...args, "[flags]", ...(command.rest ? [`-- ${command.rest}`] : [])].join(" ");
}

export function renderHelp(name: string, entry: Entry, command: Command | undefined): string {
  const sections: Record<string, string[][]> = {
    Usage: [...(entry.commands ? [[`${name} COMMAND`]] : []), ...(command ? [[usageOf(name, command)]] : [])],
    Commands: Object.entries(entry.commands ?? {})
      .filter(([, child]) => !child.hidden)
      .map(([key, child]) => [[key, ...(child.aliases ?? [])].join(", "), child.summary]),
    Arguments: Object.entries(command?.args ?? {}).map(([key, { help, choices }]) => [
      key.toUpperCase(),
      choices ? `${help} (${choices.join(", ")})` : help,
    ]),
    Flags: Object.entries({ ...command?.flags, ...GLOBAL_FLAGS }).map(flagRow),
    Examples: [...(command?.examples ?? []), ...(entry.examples ?? [])].map((example) => [example]),
  };
  const blocks = Object.entries(sections)
    .filter(([, rows]) => rows.length > 0)
    .map(([title, rows]) => `${title}:\n${columns(rows, "  ")}`);
  return [entry.summary, command?.description, ...blocks].filter(Boolean).join("\n\n");
}
