import { defineCommand, formatFlag } from "../../../shared/cli/command.ts";
import { print, printJson } from "../../../shared/cli/output.ts";
import { ExplainStatus } from "../../../shared/protocol/messages/status.ts";
import { cleanText, columns } from "../../../shared/text.ts";
import { ask } from "../../daemon/dial.ts";
import { sessionId } from "./id.ts";

const ago = (ms: number): string => `${(ms / 1000).toFixed(1)} s ago`;

export default defineCommand({
  args: { id: { help: "The session, as `jackin-capsule status` lists it", required: true } },
  flags: { format: { ...formatFlag, help: "Output format (default: human on a terminal, else json)" } },
  examples: ["jackin-capsule status explain 1"],
  async run({ args, flags }) {
    const { status, report, quietMs, ...rest } = await ask("anyone", ExplainStatus, { id: sessionId(args.id) });
    if (flags.format ? flags.format === "json" : !process.stdout.isTTY) {
      const { id, state, ...record } = status;
      const reported = report && { state: report.state, via: report.via, age_ms: report.ageMs };
      return printJson({
        session_id: id,
        effective_state: state,
        ...record,
        ...rest,
        report: reported,
        quiet_ms: quietMs,
      });
    }
    const { reason, foreground, cue, title, rows } = rest;
    const facts = {
      Message: status.message,
      Agent: status.agent ?? "none",
      Foreground: foreground && `${foreground.name} (pid ${foreground.pid})`,
      Report: report
        ? `${report.state}, by ${report.via === "hook" ? "a hook" : "OSC 7501"}, ${ago(report.ageMs)}`
        : "none",
      "Screen cue": cue ? `${cue.id} (${cue.shows})` : "none",
      "Last output": quietMs === null ? "none" : ago(quietMs),
      Turns: `${status.turns}${status.outcome ? `, the last one ${status.outcome}` : ""}`,
      Conversation: status.conversation?.id,
      Title: title,
    };
    print(`Session ${status.id} (${status.label}) is ${status.state}: ${reason}.\n`);
    print(
      columns(
        Object.entries(facts).flatMap(([name, value]) => (value ? [[name, value]] : [])),
        "  ",
      ),
    );
    if (rows.length > 0) print(cleanText(`\nThe screen ends:\n${rows.map((row) => `  ${row}`).join("\n")}`));
  },
});
