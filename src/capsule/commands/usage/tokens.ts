import { defineCommand, formatFlag } from "../../../shared/cli/command.ts";
import { printJson } from "../../../shared/cli/output.ts";
import { JackinError } from "../../../shared/errors.ts";
import { ListSessions } from "../../../shared/protocol/messages/sessions.ts";
import { ReadUsage } from "../../../shared/protocol/messages/usage.ts";
import { paneJson, tokensJson } from "../../../shared/usage/json.ts";
import { ask } from "../../daemon/dial.ts";
import { sessionId } from "../session/id.ts";

export default defineCommand({
  description: "Prints JSON: one session's totals, or every session's and the instance's.",
  args: { id: { help: "A session ID" } },
  flags: { format: formatFlag },
  examples: ["jackin-capsule token-usage", "jackin-capsule token-usage 1"],
  async run({ args }) {
    const id = args.id === undefined ? undefined : sessionId(args.id);
    const { total, panes } = await ask("anyone", ReadUsage, { quota: "cached" });
    if (id === undefined) return printJson({ total: tokensJson(total), sessions: panes.map(paneJson) });
    const pane = panes.find((other) => other.id === id);
    if (!pane && !(await ask("anyone", ListSessions, {})).sessions.some((session) => session.id === id)) {
      throw new JackinError("no-session", `There is no session ${id}.`, { fix: "`jackin-capsule status` lists them." });
    }
    printJson({ summary: pane?.tokens ? paneJson(pane) : null });
  },
});
