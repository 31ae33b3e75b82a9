import { defineCommand } from "../../src/shared/cli/command.ts";
import { print } from "../../src/shared/cli/output.ts";
import { EXIT, messageOf, usageError } from "../../src/shared/errors.ts";
import { PrivateEngine } from "../engine/private-engine.ts";
import { runScript, step } from "../lib/script.ts";
import { SCENARIOS } from "./scenarios.ts";
import { trialOf } from "./trial.ts";

const NAMES = Object.keys(SCENARIOS).join(", ");

function count(flag: string, text: string | undefined): number | undefined {
  if (text === undefined || /^[1-9]\d{0,8}$/.test(text)) return text === undefined ? undefined : Number(text);
  throw usageError(`--${flag} cannot be "${text}".`, "Give a whole number from 1 up.");
}

await runScript(
  "soak",
  "Put the compiled binaries through faults, and check that nothing is lost or leaked.",
  defineCommand({
    args: { scenarios: { help: `Comma-separated; all by default: ${NAMES}` } },
    flags: {
      seed: { value: "N", help: "Make the same choices as an earlier run (default: 1)" },
      size: { value: "N", help: "Rounds, or for the flood seconds (default: the scenario's full size)" },
      "no-build": { help: "Use dist/ as it is" },
    },
    examples: ["bun run soak", "bun run soak attach,launches --size 50 --seed 7"],
    async run({ args, flags }) {
      const [seed, size] = [count("seed", flags.seed) ?? 1, count("size", flags.size)];
      const chosen = (args.scenarios?.split(",") ?? Object.keys(SCENARIOS)).map((name) => {
        const scenario = SCENARIOS[name];
        if (!scenario) throw usageError(`There is no scenario "${name}".`, `Use: ${NAMES}.`);
        return { name, run: scenario.run, size: size ?? scenario.size };
      });
      if (!flags["no-build"]) await step(["scripts/build.ts"]);
      const engine = new PrivateEngine();
      const startedEngine = !(await engine.isRunning()) && (await engine.up());
      const stop = new AbortController();
      for (const signal of ["SIGINT", "SIGTERM"]) process.once(signal, () => stop.abort(new Error("Interrupted.")));
      let status: number = EXIT.ok;
      for (const { name, run, size } of chosen) {
        if (stop.signal.aborted) break;
        const started = performance.now();
        const outcome = await run(trialOf(size, seed, stop.signal)).then(
          (seen) => `passed\n${seen}`,
          (error: unknown) => {
            status = EXIT.failure;
            return `FAILED\n${messageOf(error)}`;
          },
        );
        print(
          `${name}, size ${size}, seed ${seed}, ${Math.round((performance.now() - started) / 1000)} s: ${outcome}\n`,
        );
      }
      if (startedEngine) await engine.down();
      return status;
    },
  }),
);
