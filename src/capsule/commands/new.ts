import { defineCommand } from "../../shared/cli/command.ts";
import { attachHere } from "../daemon/attach-here.ts";

export default defineCommand({
  args: { agent: { help: "The agent to start (default: a shell)" } },
  examples: ["jackin-capsule new", "jackin-capsule new codex"],
  run: ({ args: { agent } }) =>
    attachHere({
      open: { program: agent === undefined ? { kind: "shell" } : { kind: "agent", agent: agent.trim().toLowerCase() } },
    }),
});
