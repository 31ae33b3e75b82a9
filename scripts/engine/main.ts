import { defineCommand } from "../../src/shared/cli/command.ts";
import { print } from "../../src/shared/cli/output.ts";
import { runScript } from "../lib/script.ts";
import { OPEN_ENGINE, PrivateEngine } from "./private-engine.ts";

await runScript(
  "engine",
  "Start or stop a private Docker engine that has the base image and no route out.",
  defineCommand({
    args: { action: { choices: ["up", "down", "restart"], required: true, help: "What to do" } },
    flags: { name: { value: "NAME", help: `Another engine than the tests' own; "${OPEN_ENGINE}" has a route out` } },
    examples: ["export $(bun run engine up | tail -1)", "bun run engine down"],
    async run({ args: { action }, flags }) {
      const engine = new PrivateEngine(flags.name);
      if (action === "down") return await engine.down();
      await (action === "up" ? engine.up() : engine.restart());
      print(`DOCKER_HOST=${engine.host}`);
    },
  }),
);
