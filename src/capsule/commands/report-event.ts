import * as v from "valibot";
import { defineCommand } from "../../shared/cli/command.ts";
import { warn } from "../../shared/cli/output.ts";
import { messageOf } from "../../shared/errors.ts";
import { greet } from "../../shared/protocol/messages/hello.ts";
import { ReportEvent, ReportedState } from "../../shared/protocol/messages/status.ts";
import { connectLink } from "../../shared/protocol/socket.ts";
import { places } from "../daemon/places.ts";
import { Payload, stateOfEvent } from "../status/events.ts";

const TIMEOUT_MS = 2000;
const MOST_MESSAGE = 4096;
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
  async run({ flags }) {
    const state = stateOfEvent(flags.event);
    const id = Number(process.env.JACKIN_SESSION_ID);
    if (!state) return warn(`"${flags.event}" is no event that changes a state. Use one of ${STATES}.`);
    if (!Number.isInteger(id)) return warn("Nothing was reported: JACKIN_SESSION_ID is not set, so this is no pane.");
    const report = async (): Promise<void> => {
      const payload = flags["payload-stdin"] ? v.parse(Payload, await Bun.stdin.text()) : {};
      const conversation = flags.conversation ?? payload.session_id;
      const link = await connectLink(process.env.JACKIN_STATUS_SOCKET || places().agentSocket);
      const event = {
        id,
        state,
        message: (flags.message ?? payload.message)?.slice(0, MOST_MESSAGE),
        conversation: conversation ? { id: conversation, transcript: payload.transcript_path } : undefined,
        sender: process.pid,
      };
      await Promise.all([greet(link, "observer"), link.call(ReportEvent, event)]);
    };
    const late = Bun.sleep(TIMEOUT_MS).then(() => Promise.reject(new Error("it took over 2 s")));
    await Promise.race([report(), late]).catch((error) => warn(`Nothing was reported: ${messageOf(error)}`));
  },
});
