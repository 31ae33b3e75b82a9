import type { Tone } from "../compositor/theme.ts";
import type { SessionStatus, State } from "../protocol/messages/status.ts";

/** Each state has a shape of its own, so that none rests on colour. */
export const STATE_MARKS: Readonly<Record<State, { text: string; tone: Tone } | undefined>> = {
  blocked: { text: "●", tone: "danger" },
  done: { text: "○", tone: "warning" },
  working: { text: "▶", tone: "accent" },
  idle: { text: "◆", tone: "muted" },
  unknown: undefined,
};

/** What a notification says of a blocked or done session. */
export function headline({ state, outcome, message }: Pick<SessionStatus, "state" | "outcome" | "message">): string {
  const what = state === "blocked" ? "Needs you" : outcome === "failed" ? "Failed" : "Done";
  return message ? `${what}: ${message}` : what;
}
