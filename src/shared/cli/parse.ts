import type { parseArgs } from "node:util";
import { usageError } from "../errors.ts";
import { nearest } from "../nearest.ts";
import { type Command, type Flag, GLOBAL_FLAGS, type Invocation, takesValue } from "./command.ts";

function choose(label: string, typed: string, choices: readonly string[] | undefined): string {
  if (!choices) return typed;
  const choice = choices.find((candidate) => candidate.toLowerCase() === typed.trim().toLowerCase());
  if (choice === undefined) throw usageError(`${label} cannot be "${typed}".`, `Use one of: ${choices.join(", ")}.`);
  return choice;
}

function tokenize(words: string[], flags: Record<string, Flag>): NonNullable<ReturnType<typeof parseArgs>["tokens"]> {
  // Loading the parser is a tenth of an attach, and most commands are typed without a flag.
  if (!words.some((word) => word.startsWith("-"))) {
    return words.map((value, index) => ({ kind: "positional", index, value }));
  }
  const options = Object.fromEntries(
    Object.entries(flags).map(([name, flag]) => [
      name,
      { type: takesValue(flag) ? ("string" as const) : ("boolean" as const), ...(flag.short && { short: flag.short }) },
    ]),
  );
  return (require("node:util") as { parseArgs: typeof parseArgs }).parseArgs({
    args: words,
    options,
    strict: false,
    tokens: true,
  }).tokens;
}

/** Checks the words that follow a command's name against its declaration. `name` is as typed: `jackin load`. */
export function parse(name: string, command: Command, words: string[]): Invocation {
  const seeHelp = `See \`${name} --help\`.`;
  const declared = { ...GLOBAL_FLAGS, ...command.flags };
  const given = new Map<string, string[]>();
  const positionals: string[] = [];
  let rest: string[] = [];

  for (const token of tokenize(words, declared)) {
    if (token.kind === "positional") {
      positionals.push(token.value);
    } else if (token.kind === "option-terminator") {
      if (!command.rest) continue;
      rest = words.slice(token.index + 1);
      break;
    } else {
      const flag = Object.hasOwn(declared, token.name) ? declared[token.name] : undefined;
      if (!flag) {
        const match = nearest(token.name, Object.keys(declared));
        throw usageError(`Unknown flag ${token.rawName}.`, match ? `Did you mean --${match}?` : seeHelp);
      }
      const label = `--${token.name}`;
      const swallowedFlag = !token.inlineValue && /^--[\w-]+(=|$)/.test(token.value ?? "");
      if (takesValue(flag) && (token.value === undefined || swallowedFlag)) {
        throw usageError(`${label} needs a value.`, seeHelp);
      }
      if (!takesValue(flag) && token.value !== undefined) throw usageError(`${label} takes no value.`, seeHelp);
      const earlier = given.get(token.name) ?? [];
      if (earlier.length > 0 && takesValue(flag) && !flag.repeat)
        throw usageError(`${label} is given twice.`, "Keep one.");
      given.set(token.name, [...earlier, choose(label, token.value ?? "", flag.choices)]);
    }
  }

  for (const group of command.exclusive ?? []) {
    const [first, second] = group.filter((flag) => given.has(flag));
    if (second) throw usageError(`--${first} cannot be used with --${second}.`, "Keep one.");
  }
  const flags = Object.entries(command.flags ?? {}).map(([key, flag]) => {
    const values = given.get(key);
    if (flag.required && !values) throw usageError(`--${key} is required.`, seeHelp);
    return [key, flag.repeat ? (values ?? []) : takesValue(flag) ? values?.[0] : values !== undefined];
  });
  const args = Object.entries(command.args ?? {}).map(([key, argument]) => {
    const word = positionals.shift();
    if (word === undefined && argument.required) throw usageError(`${key.toUpperCase()} is required.`, seeHelp);
    return [key, word === undefined ? undefined : choose(key.toUpperCase(), word, argument.choices)];
  });
  if (positionals.length > 0) {
    throw usageError(
      `Unexpected argument "${positionals[0]}".`,
      command.rest ? `Put ${command.rest} after --.` : seeHelp,
    );
  }
  return { flags: Object.fromEntries(flags), args: Object.fromEntries(args), rest };
}
