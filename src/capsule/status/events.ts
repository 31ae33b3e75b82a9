import { JackinError } from "../../shared/errors.ts";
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

export function stateOfEvent(event: string): ReportedState {
  const name = event.trim().toLowerCase();
  const states = ReportedState.options;
  const state = states.find((other) => other === name || EVENTS[other].toLowerCase().split(" ").includes(name));
  if (state) return state;
  throw new JackinError("unknown-event", `"${event}" is no event that changes a state.`, {
    fix: `Use one of: ${states.join(", ")}.`,
  });
}
