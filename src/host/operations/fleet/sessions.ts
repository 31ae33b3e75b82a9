import type { Link } from "../../../shared/protocol/link.ts";
import {
  ReadStatus,
  SessionEnded,
  type SessionStatus,
  STATES,
  StatusChanged,
} from "../../../shared/protocol/messages/status.ts";

/** Far above a daemon's own limit; it bounds what a hostile one can make us hold. */
const MAX_SESSIONS = 256;

export interface SessionEnd {
  id: number;
  code: number;
}

/** Calls `update` with all of a daemon's sessions, once they are known and after each change. */
export async function followSessions(
  link: Link,
  update: (sessions: SessionStatus[], ended?: SessionEnd) => void,
  timeoutMs?: number,
): Promise<void> {
  const known = new Map<number, SessionStatus>();
  // Events that share a read with the answer are dispatched before the answer's promise resolves.
  let early: (() => void)[] | undefined = [];
  const inOrder = (step: () => void): void => {
    if (!early) step();
    else if (early.push(step) > 16 * MAX_SESSIONS) link.destroy();
  };
  link.on(StatusChanged, (session) =>
    inOrder(() => {
      if (known.has(session.id) || known.size < MAX_SESSIONS) known.set(session.id, session);
      update([...known.values()]);
    }),
  );
  link.on(SessionEnded, (ended) => inOrder(() => known.delete(ended.id) && update([...known.values()], ended)));
  const { sessions } = await link.call(ReadStatus, { watch: true }, { timeoutMs });
  for (const session of sessions.slice(0, MAX_SESSIONS)) known.set(session.id, session);
  update([...known.values()]);
  for (const step of early) step();
  early = undefined;
}

/** Orders sessions by who needs the operator first: the most urgent state, then the longest in it. */
export function byUrgency(a: SessionStatus, b: SessionStatus): number {
  return STATES.indexOf(a.state) - STATES.indexOf(b.state) || a.since - b.since;
}

/** A session as every `--format json` gives it. */
export function sessionFields({ id, label, agent, state, since, outcome, message }: SessionStatus): object {
  return { session: id, label, agent, state, since: new Date(since).toJSON(), outcome, message };
}
