import { basename } from "node:path";
import { STATE_MARKS } from "../../shared/agents/status-words.ts";
import type { Tone } from "../../shared/compositor/theme.ts";
import type { ChangedLines, GitContext } from "../../shared/protocol/messages/git.ts";
import { type SessionStatus, STATES } from "../../shared/protocol/messages/status.ts";
import type { UsageReport } from "../../shared/protocol/messages/usage.ts";
import { cleanLine } from "../../shared/text.ts";
import { endingIn } from "../instances/state.ts";
import type { Member } from "../operations/fleet/fleet.ts";
import { byUrgency } from "../operations/fleet/sessions.ts";

/** What an instance's daemon tells beyond its sessions. */
export interface Details {
  readonly git?: GitContext;
  readonly lines?: ChangedLines | null;
  readonly usage?: UsageReport;
}

interface Standing {
  readonly mark: string;
  readonly word: string;
  readonly tone: Tone;
}

export interface Row extends Member, Details {
  readonly id: string;
  readonly workspace: string;
  readonly agent: string;
  /** The session that speaks for the instance: the one that needs the operator first. */
  readonly lead: SessionStatus | undefined;
  readonly standing: Standing;
  /** Since when it stands so, in milliseconds since the epoch. */
  readonly since: number;
}

const RUNNING: Standing = { mark: "·", word: "running", tone: "muted" };

export function sessionStanding({ state, outcome }: SessionStatus): Standing {
  if (state === "done" && outcome === "failed") return { mark: "✗", word: "failed", tone: "danger" };
  const mark = STATE_MARKS[state];
  return mark ? { mark: mark.text, word: state, tone: mark.tone } : RUNNING;
}

function containerStanding({ instance, state }: Member): Standing {
  const quiet = (word: string): Standing => ({ mark: "–", word, tone: "muted" });
  if (state.kind === "unavailable") return { mark: "?", word: "unknown", tone: "warning" };
  if (instance.phase === "starting") return quiet("starting");
  if (instance.phase === "preserved") return quiet("kept");
  if (state.kind === "running") return RUNNING;
  const ending = endingIn(state)?.kind;
  if (ending === "crash" || ending === "out-of-memory") return { mark: "✗", word: "crashed", tone: "danger" };
  return quiet(ending === "clean" ? "ended" : ending === "ejected" ? ending : state.kind);
}

export function rowOf(member: Member, details: Details = {}): Row {
  const { instance, state, link, sessions } = member;
  const lead =
    state.kind === "running" || (link && state.kind !== "paused") ? sessions.toSorted(byUrgency)[0] : undefined;
  const agent = lead ? (lead.agent ?? "shell") : (instance.agent ?? "shell");
  return {
    ...member,
    ...details,
    id: instance.id,
    workspace: cleanLine(instance.workspace ?? (basename(instance.directory) || instance.directory)),
    agent: sessions.length > 1 ? `${agent} +${sessions.length - 1}` : agent,
    lead,
    standing: lead ? sessionStanding(lead) : containerStanding(member),
    since: lead?.since ?? Date.parse(instance.updatedAt),
  };
}

export function needsOperator({ lead }: Row): boolean {
  return lead?.state === "blocked" || lead?.state === "done";
}

/** Blocked, done, working, idle, the rest that run, then those that do not; the longest-waiting first within each. */
export function inQueueOrder(rows: Iterable<Row>): Row[] {
  const rank = ({ lead, state }: Row): number =>
    lead || state.kind === "running" ? STATES.indexOf(lead?.state ?? "unknown") : STATES.length;
  return [...rows].sort((a, b) => rank(a) - rank(b) || a.since - b.since || (a.id < b.id ? -1 : 1));
}

/** The rows that hold every word of the query. */
export function filtered(rows: Row[], query: string): Row[] {
  const words = query.toLowerCase().split(/\s+/).filter(Boolean);
  if (words.length === 0) return rows;
  return rows.filter(({ id, workspace, agent, standing, instance, sessions, git }) => {
    const pullRequest = git?.pullRequest && `#${git.pullRequest.number} ${git.pullRequest.title}`;
    const agents = sessions.map((session) => session.agent);
    const text = [id, workspace, agent, ...agents, standing.word, instance.role.name, git?.branch, pullRequest];
    return words.every((word) => text.join(" ").toLowerCase().includes(word));
  });
}

export function isIsolated({ instance }: Row): boolean {
  return instance.options.isolate || instance.mounts.some(({ isolation }) => isolation !== "shared");
}
