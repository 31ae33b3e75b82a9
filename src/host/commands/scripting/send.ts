import { defineCommand, formatFlag } from "../../../shared/cli/command.ts";
import { printJson } from "../../../shared/cli/output.ts";
import { send } from "../../operations/fleet/send.ts";
import { parseSession, selector, sessionFlag, withInstance } from "./common.ts";
import { readText } from "./text.ts";

const MAX_BYTES = 1024 * 1024;

export default defineCommand({
  description:
    "An attached terminal stays attached. From the Enter on, an agent counts as working, so `wait` may follow.",
  args: { selector, text: { help: "What to paste; - reads it from stdin", required: true } },
  flags: { "no-enter": { help: "Do not press Enter after it" }, session: sessionFlag, format: formatFlag },
  examples: ["jackin send k7p9m2xq 'Now run the tests'", "jackin send k7p9m2xq - --session 2 < review.md"],
  async run({ args, flags }) {
    const wanted = parseSession(flags.session);
    const text = await readText(args.text, MAX_BYTES, "The text");
    await withInstance(args.selector, "controller", async (link, id) => {
      const session = await send(link, wanted, text, !flags["no-enter"]);
      if (flags.format === "json") printJson({ instance_id: id, session });
    });
  },
});
