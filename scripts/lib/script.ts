import type { Command } from "../../src/shared/cli/command.ts";
import { runProgram } from "../../src/shared/cli/run.ts";
import { JackinError } from "../../src/shared/errors.ts";
import { ROOT } from "./root.ts";

/** Runs a package script with the product's own argument parsing and error reporting, then exits. */
export async function runScript(name: string, summary: string, command: Command): Promise<never> {
  const program = { name: `bun run ${name}`, summary, load: async () => ({ default: command }) };
  process.exit(await runProgram(program, process.argv.slice(2)));
}

/** Runs this Bun in the checkout, on this terminal. A failure ends the script with the same status. */
export async function step(args: string[]): Promise<void> {
  const exit = await Bun.spawn([process.execPath, ...args], { cwd: ROOT, stdio: ["inherit", "inherit", "inherit"] })
    .exited;
  if (exit !== 0) throw new JackinError("step-failed", `\`bun ${args.join(" ")}\` failed.`, { exit });
}
