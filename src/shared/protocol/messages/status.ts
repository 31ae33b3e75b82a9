import * as v from "valibot";
import { defineCall, defineEvent } from "../define.ts";
import { cleanedLine } from "../fields.ts";
import { SessionId, SessionInfo } from "./sessions.ts";

const Line = cleanedLine(1024);
const Count = v.pipe(v.number(), v.safeInteger(), v.minValue(0));

export type State = SessionInfo["state"];

/** The most urgent first. */
export const STATES: readonly State[] = SessionInfo.entries.state.options;

/** The agent's own name for what it is in, fit to pass to its resume flag. */
export const Conversation = v.object({
  id: v.pipe(v.string(), v.regex(/^\w[\w.-]{0,127}$/)),
  /** Its log, a path in the container. */
  transcript: v.optional(v.pipe(v.string(), v.maxLength(4096), v.startsWith("/"))),
});
export type Conversation = v.InferOutput<typeof Conversation>;

export const SessionStatus = v.object({
  id: SessionId,
  label: Line,
  /** The agent that runs there now, also one started by hand in a shell. */
  agent: v.nullable(Line),
  /**
   * `done` is a finished turn that the operator has not seen; once seen it is `idle`. It is `working` from the moment
   * that a first prompt or a sent Enter is handed over, so no earlier idle is ever read after those.
   */
  state: SessionInfo.entries.state,
  /** When `state` last changed, in milliseconds since the epoch. */
  since: v.number(),
  /** Rises with each change of this record. */
  revision: Count,
  /** How many turns have ended. */
  turns: Count,
  /** How the last turn ended, seen or not. Null before the first one, and while working or blocked. */
  outcome: v.nullable(v.picklist(["finished", "interrupted", "failed"])),
  /** What a blocked agent asks, or why its turn failed. */
  message: v.nullable(Line),
  /** It rang or notified while out of sight. */
  unread: v.boolean(),
  conversation: v.nullable(Conversation),
});
export type SessionStatus = v.InferOutput<typeof SessionStatus>;

/** Every live session. With `watch`, the two events below follow on this connection, with nothing missed in between. */
export const ReadStatus = defineCall(
  "status.read",
  v.object({ watch: v.optional(v.boolean(), false) }),
  v.object({ sessions: v.array(SessionStatus) }),
);

/** Also a session's first record. */
export const StatusChanged = defineEvent("status.changed", SessionStatus);

export const SessionEnded = defineEvent("status.ended", v.object({ id: SessionId, code: v.number() }));

/** The words of OSC 7501. `idle` in the middle of a turn means that it was interrupted; `clear` withdraws all. */
export const ReportedState = v.picklist(["working", "blocked", "done", "error", "idle", "clear"]);
export type ReportedState = v.InferOutput<typeof ReportedState>;

/** From a hook or plugin. It is acknowledged even if there is no such session. */
export const ReportEvent = defineCall(
  "status.report",
  v.object({
    id: v.number(),
    /** A ReportedState, or another name for one. */
    event: Line,
    message: v.optional(Line),
    conversation: v.fallback(v.optional(Conversation), undefined),
    /** The reporting process. */
    sender: v.optional(v.number()),
  }),
  v.object({}),
);

const Explanation = v.object({
  status: SessionStatus,
  reason: Line,
  foreground: v.nullable(v.object({ pid: v.number(), name: Line })),
  report: v.nullable(v.object({ state: ReportedState, via: v.picklist(["terminal", "hook"]), ageMs: v.number() })),
  cue: v.nullable(v.object({ id: Line, shows: Line })),
  /** Since the pane last printed. */
  quietMs: v.nullable(v.number()),
  title: Line,
  /** The screen's last rows. */
  rows: v.array(v.string()),
});
export type Explanation = v.InferOutput<typeof Explanation>;

export const ExplainStatus = defineCall("status.explain", v.object({ id: SessionId }), Explanation);
