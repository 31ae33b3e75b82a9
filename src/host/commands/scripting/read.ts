import { defineCommand, formatFlag } from "../../../shared/cli/command.ts";
import { print, printJson } from "../../../shared/cli/output.ts";
import { ListSessions, ReadSession } from "../../../shared/protocol/messages/sessions.ts";
import { cleanText } from "../../../shared/text.ts";
import { chooseSession } from "../../operations/fleet/reach.ts";
import { parseSession, selector, sessionFlag, withInstance } from "./common.ts";

export default defineCommand({
  args: { selector },
  flags: { history: { help: "Also what has scrolled off the screen" }, session: sessionFlag, format: formatFlag },
  examples: ["jackin read k7p9m2xq", "jackin read k7p9m2xq --session 2 --history | grep FAIL"],
  async run({ args, flags }) {
    const wanted = parseSession(flags.session);
    await withInstance(args.selector, "observer", async (link, id) => {
      const session = wanted ?? chooseSession((await link.call(ListSessions, {})).sessions, undefined).id;
      const text = cleanText((await link.call(ReadSession, { id: session, history: flags.history })).text);
      if (flags.format === "json") printJson({ instance_id: id, session, text });
      else print(text);
    });
  },
});
