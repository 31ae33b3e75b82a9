import { cpus } from "node:os";
import { defineCommand } from "../../src/shared/cli/command.ts";
import { print } from "../../src/shared/cli/output.ts";
import { usageError } from "../../src/shared/errors.ts";
import { runScript, step } from "../lib/script.ts";
import { renderRows } from "./report.ts";
import { SUITES } from "./suites.ts";

await runScript(
  "bench",
  "Measure the compiled binaries beside their peers.",
  defineCommand({
    args: { suites: { help: `Comma-separated; all by default: ${Object.keys(SUITES).join(", ")}` } },
    flags: { "no-build": { help: "Use dist/ as it is" } },
    examples: ["bun run bench", "bun run bench flood,latency"],
    async run({ args, flags }) {
      const chosen = (args.suites?.split(",") ?? Object.keys(SUITES)).map((name) => {
        const load = SUITES[name];
        if (!load) throw usageError(`There is no suite "${name}".`, `Use: ${Object.keys(SUITES).join(", ")}.`);
        return { name, load };
      });
      if (!flags["no-build"]) await step(["scripts/build.ts"]);
      print(`${cpus().length} × ${cpus()[0]?.model}, Bun ${Bun.version}`);
      for (const { name, load } of chosen) {
        print(`\n${name}`);
        print(renderRows(await Array.fromAsync((await load()).default())));
      }
    },
  }),
);
