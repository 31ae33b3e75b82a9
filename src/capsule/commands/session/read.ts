import { defineCommand, formatFlag } from "../../../shared/cli/command.ts";
import { print, printJson } from "../../../shared/cli/output.ts";
import { ReadSession } from "../../../shared/protocol/messages/sessions.ts";
import { cleanText } from "../../../shared/text.ts";
import { ask } from "../../daemon/dial.ts";
import { sessionId } from "./id.ts";

export default defineCommand({
  args: { id: { help: "The session", required: true } },
  flags: { history: { help: "Begin with what has scrolled off the screen" }, format: formatFlag },
  examples: ["jackin-capsule session read 1", "jackin-capsule session read 2 --history"],
  async run({ args, flags }) {
    const id = sessionId(args.id);
    const { text } = await ask("operator", ReadSession, { id, history: flags.history });
    if (flags.format === "json") printJson({ id, text });
    else print(cleanText(text));
  },
});
