import { defineCommand } from "../../shared/cli/command.ts";
import { attachHere } from "../daemon/attach-here.ts";
import { sessionId } from "./session/id.ts";

export default defineCommand({
  description: "A terminal that is already attached is displaced, and exits with status 3.",
  flags: { focus: { value: "ID", help: "Show this session" } },
  examples: ["jackin-capsule attach", "jackin-capsule attach --focus 2"],
  run: ({ flags }) => attachHere({ focus: flags.focus === undefined ? undefined : sessionId(flags.focus) }),
});
