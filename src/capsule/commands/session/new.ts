import { defineCommand, formatFlag } from "../../../shared/cli/command.ts";
import { print, printJson } from "../../../shared/cli/output.ts";
import { NewSession, type Program } from "../../../shared/protocol/messages/sessions.ts";
import { ask } from "../../daemon/dial.ts";

export default defineCommand({
  description: "Prints the new session's ID. Without CMD it starts a shell.",
  flags: { format: formatFlag },
  rest: "CMD",
  examples: ["jackin-capsule session new -- npm run dev", "jackin-capsule session new --format json -- htop"],
  async run({ flags, rest }) {
    const program: Program = rest.length > 0 ? { kind: "command", argv: rest } : { kind: "shell" };
    const { id } = await ask("operator", NewSession, { program });
    if (flags.format === "json") printJson({ id });
    else print(JSON.stringify({ id }));
  },
});
