import { defineCommand } from "../../../shared/cli/command.ts";
import { KillSession } from "../../../shared/protocol/messages/sessions.ts";
import { ask } from "../../daemon/dial.ts";
import { sessionId } from "./id.ts";

export default defineCommand({
  description: "Ending the last session ends the daemon.",
  args: { id: { help: "The session", required: true } },
  examples: ["jackin-capsule session kill 2"],
  async run({ args }) {
    await ask("operator", KillSession, { id: sessionId(args.id) });
  },
});
