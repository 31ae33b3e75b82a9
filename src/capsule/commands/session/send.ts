import { defineCommand } from "../../../shared/cli/command.ts";
import { SendText } from "../../../shared/protocol/messages/sessions.ts";
import { ask } from "../../daemon/dial.ts";
import { sessionId } from "./id.ts";

export default defineCommand({
  args: {
    id: { help: "The session", required: true },
    text: { help: "What to paste; - reads it from stdin", required: true },
  },
  flags: { "no-enter": { help: "Do not press Enter after it" } },
  examples: ["jackin-capsule session send 1 'run the tests'", "jackin-capsule session send 1 - --no-enter < notes.md"],
  async run({ args, flags }) {
    const id = sessionId(args.id);
    const text = args.text === "-" ? await Bun.stdin.text() : args.text;
    await ask("operator", SendText, { id, text, enter: !flags["no-enter"] });
  },
});
