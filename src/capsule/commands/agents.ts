import { defineCommand, formatFlag } from "../../shared/cli/command.ts";
import { print, printJson } from "../../shared/cli/output.ts";
import { ListAgents } from "../../shared/protocol/messages/sessions.ts";
import { columns } from "../../shared/text.ts";
import { ask } from "../daemon/dial.ts";

function timestamp(milliseconds: number): string {
  return new Date(milliseconds).toISOString().replace(/\.\d+/, "");
}

export default defineCommand({
  flags: { format: formatFlag },
  examples: ["jackin-capsule agents", "jackin-capsule agents --format json"],
  async run({ flags }) {
    const records = (await ask("anyone", ListAgents, {})).records.map(({ codename, agent, startedAt, exitedAt }) => ({
      codename,
      agent,
      status: exitedAt === null ? "active" : "exited",
      started_at: timestamp(startedAt),
      exited_at: exitedAt === null ? null : timestamp(exitedAt),
      is_self: codename === process.env.JACKIN_AGENT_CODENAME,
    }));
    if (flags.format === "json") return printJson({ records });
    const rows = records.map(({ codename, agent, status, started_at, exited_at, is_self }) => [
      codename,
      agent ?? "shell",
      status,
      started_at,
      exited_at ?? "",
      is_self ? "← you" : "",
    ]);
    print(columns([["CODENAME", "AGENT", "STATUS", "STARTED", "EXITED"], ...rows]));
  },
});
