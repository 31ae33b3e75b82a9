import { defineCommand } from "../../shared/cli/command.ts";
import { ReportedState } from "../../shared/protocol/messages/status.ts";
import { sendReport } from "../status/hook.ts";

const STATES = ReportedState.options.join(", ");

export default defineCommand({
  description: "For hooks, plugins and scripts. A failure is only a warning, since a hook's status can stop an agent.",
  flags: {
    event: { value: "NAME", help: `One of ${STATES}, or a hook's name`, required: true },
    message: { value: "TEXT", help: "What the program asks, or why it failed" },
    conversation: { value: "ID", help: "The conversation to resume after a restart" },
    "payload-stdin": { help: "Take the message and the conversation from a hook's JSON" },
  },
  examples: [
    "jackin-capsule report-event --event blocked --message 'Deploy to staging?'",
    "make; jackin-capsule report-event --event done",
  ],
  run: ({ flags }) => sendReport(flags),
});
