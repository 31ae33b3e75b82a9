import { codeOf, EXIT, toJackinError, usageError } from "../errors.ts";
import { nearest } from "../nearest.ts";
import { enableTrace } from "../trace.ts";
import { VERSION } from "../version.ts";
import { type Entry, GLOBAL_FLAGS } from "./command.ts";
import { renderHelp } from "./help.ts";

export interface Program extends Entry {
  name: string;
  /** Runs before the command when `--debug` is on. */
  onDebug?: () => Promise<void>;
}

interface Located {
  name: string;
  entry: Entry;
  words: string[];
}

const GLOBAL_WORDS = ["-h", ...Object.keys(GLOBAL_FLAGS).map((flag) => `--${flag}`)];

/** Follows the leading words down the command tree. */
export function locate(name: string, entry: Entry, words: string[]): Located {
  const index = words.findIndex((word) => !GLOBAL_WORDS.includes(word));
  const word = words[index] ?? "";
  const child = Object.entries(entry.commands ?? {}).find(
    ([key, { aliases }]) => key === word || aliases?.includes(word),
  );
  return child ? locate(`${name} ${child[0]}`, child[1], words.toSpliced(index, 1)) : { name, entry, words };
}

function optionWords(words: string[]): string[] {
  return words.includes("--") ? words.slice(0, words.indexOf("--")) : words;
}

/** Not through `output.ts`: loading `node:fs` would be a fifth of the time that `--help` takes. */
async function show(text: string): Promise<number> {
  try {
    await Bun.write(Bun.stdout, `${text}\n`);
    return EXIT.ok;
  } catch (error) {
    if (codeOf(error) === "EPIPE") return EXIT.brokenPipe;
    throw error;
  }
}

async function dispatch(program: Program, argv: string[]): Promise<number> {
  if (argv[0] === "--version" || argv[0] === "-V") {
    return show(`${program.name} ${VERSION}`);
  }
  const { name, entry, words } = locate(
    program.name,
    program,
    argv[0] === "help" ? [...argv.slice(1), "--help"] : argv,
  );
  const options = optionWords(words);
  const help = options.includes("--help") || options.includes("-h");
  // The root's help is the list of commands, which must not cost loading its default one.
  const command = help && entry === program && entry.commands ? undefined : (await entry.load?.())?.default;
  const stray = words.find((word) => !GLOBAL_WORDS.includes(word));
  if (entry.commands && stray !== undefined && !command?.args && !(command && stray.startsWith("-"))) {
    const match = nearest(
      stray,
      Object.keys(entry.commands).filter((key) => !entry.commands?.[key]?.hidden),
    );
    const fix = match ? `Did you mean \`${name} ${match}\`?` : `See \`${name} --help\`.`;
    throw usageError(stray.startsWith("-") ? `Unknown flag ${stray}.` : `Unknown command "${stray}".`, fix);
  }
  if (help || !command) {
    return show(renderHelp(name, entry, command));
  }
  const invocation = (await import("./parse.ts")).parse(name, command, words);
  if (options.includes("--debug") || process.env.JACKIN_DEBUG === "1") {
    enableTrace();
    await program.onDebug?.();
  }
  return (await command.run(invocation)) ?? EXIT.ok;
}

/** Runs the command that `argv` names and resolves to its exit status. It never rejects. */
export async function runProgram(program: Program, argv: string[]): Promise<number> {
  try {
    return await dispatch(program, argv);
  } catch (thrown) {
    const error = toJackinError(thrown);
    (await import("./output.ts")).printError(error, /(^| )--format[ =]json( |$)/i.test(optionWords(argv).join(" ")));
    return error.exit;
  }
}
