export interface Flag {
  help: string;
  /** The placeholder in help, such as `PATH`. A flag with neither this nor `choices` is a switch. */
  value?: string;
  choices?: readonly string[];
  short?: string;
  repeat?: boolean;
  required?: boolean;
}

export interface Argument {
  help: string;
  choices?: readonly string[];
  required?: boolean;
}

type Flags = Record<string, Flag>;
type Arguments = Record<string, Argument>;

type Word<T> = T extends { choices: readonly (infer Choice)[] } ? Choice : string;
type Single<T> = T extends { required: true } ? Word<T> : Word<T> | undefined;
type FlagValue<T> = T extends { repeat: true }
  ? Word<T>[]
  : T extends { value: string } | { choices: readonly string[] }
    ? Single<T>
    : boolean;

export interface Invocation<F = Flags, A = Arguments> {
  flags: { [K in keyof F]: FlagValue<F[K]> };
  args: { [K in keyof A]: Single<A[K]> };
  /** The words after `--`. */
  rest: string[];
}

export interface Command<F extends Flags = Flags, A extends Arguments = Arguments> {
  /** Shown under the summary in this command's own help. */
  description?: string;
  /** Positional arguments, in order. */
  args?: A;
  flags?: F;
  /** Each list names flags of which only one may be given. */
  exclusive?: readonly (readonly string[])[];
  /** Set when the command takes words after `--`; the placeholder in help. */
  rest?: string;
  examples: readonly string[];
  /** Resolves to the exit status, or to nothing for success. */
  run(invocation: Invocation<F, A>): Promise<number> | Promise<void> | Promise<number | undefined>;
}

/** A node of the command tree. Summaries live here so that listing commands loads none of them. */
export interface Entry {
  summary: string;
  aliases?: readonly string[];
  hidden?: boolean;
  /** With `commands` too, this runs when the next word names none of them. */
  load?: () => Promise<{ default: Command }>;
  commands?: Record<string, Entry>;
  /** For a group's help; a command has its own. */
  examples?: readonly string[];
}

/** Infers the types of `flags` and `args` for `run`, then erases them so that commands fit in one table. */
export function defineCommand<
  const F extends Flags = Record<never, Flag>,
  const A extends Arguments = Record<never, Argument>,
>(command: Command<F, A>): Command {
  return command as unknown as Command;
}

export const formatFlag = { choices: ["human", "json"], help: "Output format (default: human)" } as const;

export const GLOBAL_FLAGS: Flags = {
  debug: { help: "Show external commands and error causes (also JACKIN_DEBUG=1)" },
  help: { short: "h", help: "Show this help" },
};

export function takesValue(flag: Flag): boolean {
  return flag.value !== undefined || flag.choices !== undefined;
}
