import { defineCommand, formatFlag } from "../../../shared/cli/command.ts";
import { printJson } from "../../../shared/cli/output.ts";
import { SendText } from "../../../shared/protocol/messages/sessions.ts";
import { selector, sessionFlag, withSession } from "./common.ts";
import { readText } from "./text.ts";

const MAX_BYTES = 1024 * 1024;
const READ_TIMEOUT_MS = 60_000;

export default defineCommand({
  description:
    "An attached terminal stays attached. From the Enter on, an agent counts as working, so `wait` may follow.",
  args: { selector, text: { help: "What to paste; - reads it from stdin", required: true } },
  flags: { "no-enter": { help: "Do not press Enter after it" }, session: sessionFlag, format: formatFlag },
  examples: ["jackin send k7p9m2xq 'Now run the tests'", "jackin send k7p9m2xq - --session 2 < review.md"],
  async run({ args, flags }) {
    const text = await readText(args.text, MAX_BYTES, "The text");
    await withSession({ selector: args.selector, session: flags.session, role: "controller" }, async (link, ids) => {
      await link.call(SendText, { id: ids.session, text, enter: !flags["no-enter"] }, { timeoutMs: READ_TIMEOUT_MS });
      if (flags.format === "json") printJson(ids);
    });
  },
});
