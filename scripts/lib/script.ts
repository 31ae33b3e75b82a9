import type { Command } from "../../src/shared/cli/command.ts";
import { runProgram } from "../../src/shared/cli/run.ts";

/** Runs a package script with the product's own argument parsing and error reporting, then exits. */
export async function runScript(name: string, summary: string, command: Command): Promise<never> {
  const program = { name: `bun run ${name}`, summary, load: async () => ({ default: command }) };
  process.exit(await runProgram(program, process.argv.slice(2)));
}
