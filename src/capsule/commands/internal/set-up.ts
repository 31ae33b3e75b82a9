import { defineCommand } from "../../../shared/cli/command.ts";
import { LAUNCH_CONFIG } from "../../../shared/container/launch-config.ts";
import { CONTAINER } from "../../../shared/container/paths.ts";
import { readStored } from "../../../shared/files.ts";
import { setUpProject } from "../../tools/set-up.ts";

export default defineCommand({
  description: "Runs the project's set-up commands if this container has not, and prints their output.",
  examples: ["jackin-capsule set-up"],
  run: () => setUpProject(readStored(CONTAINER.launchConfig, LAUNCH_CONFIG)?.workdir ?? process.cwd()),
});
