import * as v from "valibot";
import { defineCall } from "../define.ts";

export const SessionId = v.pipe(v.number(), v.integer(), v.minValue(1));
const Word = v.pipe(v.string(), v.maxLength(4096));

/** What a new tab runs. */
export const Program = v.variant("kind", [
  v.object({
    kind: v.literal("agent"),
    agent: Word,
    prompt: v.optional(v.string()),
    /** The project's most recent conversation, or the one with this ID. */
    resume: v.optional(v.union([v.literal("last"), v.object({ id: Word })])),
  }),
  v.object({ kind: v.literal("shell") }),
  v.object({ kind: v.literal("command"), argv: v.pipe(v.array(v.string()), v.minLength(1)) }),
]);
export type Program = v.InferOutput<typeof Program>;

/** Its text comes from the container: clean it before printing. */
export const SessionInfo = v.object({
  id: SessionId,
  label: Word,
  agent: v.nullable(Word),
  state: v.picklist(["blocked", "done", "working", "idle", "unknown"]),
  /** The focused pane of the active tab. */
  active: v.boolean(),
});
export type SessionInfo = v.InferOutput<typeof SessionInfo>;

/** Without `id`, the active session. */
const target = { id: v.optional(SessionId) };
const Empty = v.object({});

// Any connection may ask these, but for ReadSession, which the agent socket does not take.

export const ListSessions = defineCall(
  "sessions.list",
  Empty,
  v.object({ sessions: v.array(SessionInfo), attached: v.boolean() }),
);

export const Snapshot = defineCall(
  "sessions.snapshot",
  Empty,
  v.object({
    /** An index into `tabs`. */
    activeTab: v.nullable(v.number()),
    tabs: v.array(v.object({ label: Word, codename: Word, focusedPane: SessionId, panes: v.array(SessionInfo) })),
  }),
);

/** Every codename that a tab has had in this container. */
export const ListAgents = defineCall(
  "sessions.agents",
  Empty,
  v.object({
    records: v.array(
      v.object({ codename: Word, agent: v.nullable(Word), startedAt: v.number(), exitedAt: v.nullable(v.number()) }),
    ),
  }),
);

export const ReadSession = defineCall(
  "sessions.read",
  v.object({ ...target, history: v.optional(v.boolean(), false) }),
  v.object({ text: v.string() }),
);

// These take a controller.

/** `env` may name only the few variables that a client may override, such as `TZ` and `GH_TOKEN`. */
export const NewSession = defineCall(
  "sessions.new",
  v.object({ program: Program, env: v.optional(v.record(Word, v.string())), focus: v.optional(v.boolean(), false) }),
  v.object({ id: SessionId }),
);

/** `paste` brackets the text if the pane asks for that; otherwise it is written as it is. Then Enter, if `enter`. */
export const SendText = defineCall(
  "sessions.send",
  v.object({
    ...target,
    text: v.string(),
    paste: v.optional(v.boolean(), true),
    enter: v.optional(v.boolean(), false),
  }),
  v.object({ id: SessionId }),
);

export const KillSession = defineCall("sessions.kill", v.object({ id: SessionId }), Empty);
