import { defineCommand } from "../src/shared/cli/command.ts";
import { note } from "../src/shared/cli/output.ts";
import { PrivateEngine } from "./engine/private-engine.ts";
import { runScript, step } from "./lib/script.ts";
import { ensureDebianPackages, TEST_PACKAGES } from "./tools.ts";

// Tests wait on conditions with their own shorter limits, which explain a failure better than this one does.
const BUN_TEST = ["test", "--parallel", "--timeout=180000"];
const UNIT = ["--path-ignore-patterns=test/e2e/**"];
const END_TO_END = ["test/e2e/"];
const ROOTLESS = "./test/e2e/engines/rootless.check.ts";

async function timed(name: string, work: () => Promise<unknown>): Promise<void> {
  const started = performance.now();
  await work();
  note(`${name}: ${Math.round((performance.now() - started) / 1000)} s`);
}

async function endToEnd(filters: string[]): Promise<void> {
  const engine = new PrivateEngine();
  const wasRunning = await engine.isRunning();
  try {
    await timed("build and engine", () => Promise.all([step(["scripts/build.ts"]), engine.up()]));
    await timed("end-to-end tests", () => step([...BUN_TEST, ...filters]));
  } finally {
    if (!wasRunning) await engine.down();
  }
}

await runScript(
  "test",
  "Lint, type-check and run every test, installing and starting what they need.",
  defineCommand({
    args: {
      only: {
        help: "`unit`, `e2e`, `rootless` (other engines, on request only), or a part of the paths of the test files to run",
      },
    },
    examples: ["bun run test", "bun run test unit", "bun run test e2e/capsule"],
    async run({ args: { only } }) {
      if (!only) await timed("lint and types", () => step(["run", "lint"]));
      await ensureDebianPackages(TEST_PACKAGES);
      if (!only || only === "unit") await timed("unit tests", () => step([...BUN_TEST, ...UNIT]));
      if (only !== "unit") await endToEnd(only ? [only === "rootless" ? ROOTLESS : only] : END_TO_END);
    },
  }),
);
