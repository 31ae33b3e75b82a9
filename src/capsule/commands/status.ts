import { defineCommand, formatFlag } from "../../shared/cli/command.ts";
import { print, printJson } from "../../shared/cli/output.ts";
import { ListSessions } from "../../shared/protocol/messages/sessions.ts";
import { cleanLine } from "../../shared/text.ts";
import { ask } from "../daemon/dial.ts";

export default defineCommand({
  flags: { format: formatFlag },
  examples: ["jackin-capsule status", "jackin-capsule status --format json"],
  async run({ flags }) {
    const { sessions } = await ask("anyone", ListSessions, {});
    if (flags.format === "json") return printJson({ sessions });
    const lines = sessions.map(
      ({ id, label, agent, state, active }) =>
        `  [${id}] ${cleanLine(label)} (${agent ?? "shell"}) state=${state} active=${active}`,
    );
    print([`Sessions: ${sessions.length}`, ...lines].join("\n"));
  },
});
