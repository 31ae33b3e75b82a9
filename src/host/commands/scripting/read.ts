import { defineCommand, formatFlag } from "../../../shared/cli/command.ts";
import { print, printJson } from "../../../shared/cli/output.ts";
import { ReadSession } from "../../../shared/protocol/messages/sessions.ts";
import { cleanText } from "../../../shared/text.ts";
import { selector, sessionFlag, withSession } from "./common.ts";

export default defineCommand({
  args: { selector },
  flags: { history: { help: "Also what has scrolled off the screen" }, session: sessionFlag, format: formatFlag },
  examples: ["jackin read k7p9m2xq", "jackin read k7p9m2xq --session 2 --history | grep FAIL"],
  run: ({ args, flags }) =>
    withSession({ selector: args.selector, session: flags.session, role: "observer" }, async (link, ids) => {
      const text = cleanText((await link.call(ReadSession, { id: ids.session, history: flags.history })).text);
      if (flags.format === "json") printJson({ ...ids, text });
      else print(text);
    }),
});
