import * as v from "valibot";
import { ReportedState } from "../../shared/protocol/messages/status.ts";

/** Besides the states themselves: general names, then those of Claude Code's and Codex's hooks. */
const EVENTS: Record<ReportedState, string> = {
  working:
    "prompt-submitted tool-start tool-end compact-start permission-resolved question-answered UserPromptSubmit PreToolUse PostToolUse",
  blocked: "permission-requested question-asked elicitation PermissionRequest",
  done: "turn-complete stop",
  error: "StopFailure",
  idle: "Interrupt",
  clear: "session-end agent-exit SessionEnd",
};

export function stateOfEvent(event: string): ReportedState | undefined {
  const name = event.trim().toLowerCase();
  return ReportedState.options.find((state) => state === name || EVENTS[state].toLowerCase().split(" ").includes(name));
}

const Text = v.fallback(v.optional(v.string()), undefined);

/** What we take from the JSON that a hook gets on stdin. */
export const Payload = v.fallback(
  v.pipe(v.string(), v.parseJson(), v.object({ session_id: Text, transcript_path: Text, message: Text })),
  {},
);
