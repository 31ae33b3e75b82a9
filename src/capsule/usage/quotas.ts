import { AGENTS, type AgentName } from "../../shared/agents/registry.ts";
import type { Clock } from "../../shared/clock.ts";
import type { Account } from "../../shared/protocol/messages/usage.ts";
import { Signal } from "../../shared/signal.ts";
import type { Login, Subscription } from "./login.ts";
import type { Answer } from "./provider.ts";

export interface QuotaSources {
  findLogin(agent: AgentName): Login;
  ask(subscription: Subscription): Promise<Answer>;
}

/** Times are by the wall clock, which goes on while a laptop sleeps. */
interface Entry {
  account: Account;
  token?: string;
  /** When it is asked again unprompted. */
  dueAt: number;
  /** When the operator may have it asked again. */
  allowedAt: number;
  failures: number;
  inFlight?: Promise<void> | undefined;
}

const MINUTE = 60_000;
/** How often a view of the quota should call `refresh`. */
export const QUOTA_TICK_MS = MINUTE;
const FRESH_MS = 5 * MINUTE;
const LEAST_GAP_MS = 5000;
const LONGEST_BACKOFF_MS = 30 * MINUTE;
const LONGEST_RETRY_AFTER_MS = 24 * 60 * MINUTE;

const WITHOUT_QUOTA = {
  unsupported: { status: "unsupported", problem: "Quota is unsupported for this provider." },
  key: { status: "unsupported", problem: "Quota is unsupported for an API key, which is billed by use." },
  unreadable: { status: "error", problem: "The agent's login cannot be read. Sign in again from its pane." },
  none: { status: "needs_login", problem: "Not signed in. Sign in from the agent's pane." },
} as const;

function blank(agent: AgentName): Account {
  const { title } = AGENTS[agent];
  return { agent, title, label: null, status: "pending", windows: [], fetchedAt: null, problem: null, retryAt: null };
}

function afterAnswer({ account, failures }: Entry, answer: Answer, now: number): Entry {
  const soonest = now + LEAST_GAP_MS;
  if (answer.kind === "windows") {
    const { windows } = answer;
    const resets = windows.flatMap(({ resetsAt }) => (resetsAt && resetsAt > now ? Math.max(resetsAt, soonest) : []));
    return {
      account: { ...account, status: "fresh", windows, fetchedAt: now, problem: null, retryAt: null },
      dueAt: Math.min(now + FRESH_MS, ...resets),
      allowedAt: soonest,
      failures: 0,
    };
  }
  const { kind, problem, retryAfterMs } = answer;
  const backoff = Math.min((kind === "failed" ? MINUTE : FRESH_MS) * 2 ** failures, LONGEST_BACKOFF_MS);
  const dueAt = Math.max(soonest, now + Math.min(retryAfterMs ?? backoff, LONGEST_RETRY_AFTER_MS));
  const retryAt = kind === "limited" || retryAfterMs ? dueAt : null;
  const status = kind === "refused" ? "needs_login" : account.windows.length > 0 ? "stale" : "error";
  return {
    account: { ...account, status, problem, retryAt },
    dueAt,
    allowedAt: retryAt ?? soonest,
    failures: failures + 1,
  };
}

/** Each agent's quota windows: cached, asked for once at a time, and kept through failures. */
export class Quotas {
  readonly changed = new Signal();
  readonly #entries = new Map<AgentName, Entry>();

  constructor(
    private readonly sources: QuotaSources,
    private readonly clock: Clock,
  ) {}

  /** From memory. */
  account(agent: AgentName): Account {
    const { account, dueAt } = this.#entry(agent);
    // Figures that are only being renewed are not worth a warning.
    const old = account.status === "fresh" && this.clock.wall() > dueAt + FRESH_MS;
    return old ? { ...account, status: "stale" } : account;
  }

  isSubscribed(agent: AgentName): boolean {
    return this.sources.findLogin(agent).kind === "subscription";
  }

  isRefreshing(agent: AgentName): boolean {
    return this.#entry(agent).inFlight !== undefined;
  }

  /** Asks the provider if the cache is cold, or with `force`; but never before the time that the provider set. */
  async refresh(agent: AgentName, force = false): Promise<void> {
    const entry = this.#entry(agent);
    if (entry.inFlight) return entry.inFlight;
    const now = this.clock.wall();
    const login = this.sources.findLogin(agent);
    if (login.kind !== "subscription") return this.#show(entry, { ...blank(agent), ...WITHOUT_QUOTA[login.kind] });
    const renewed = login.token !== entry.token;
    if (now < (force || renewed ? entry.allowedAt : entry.dueAt)) return;
    // Another account's figures are not this one's last good ones.
    if (login.label !== entry.account.label || !entry.token) entry.account = { ...blank(agent), label: login.label };
    entry.token = login.token;
    entry.inFlight = this.sources.ask(login).then((answer) => {
      Object.assign(entry, afterAnswer(entry, answer, this.clock.wall()), { inFlight: undefined });
      this.changed.emit();
    });
    this.changed.emit();
    return entry.inFlight;
  }

  #entry(agent: AgentName): Entry {
    return this.#entries.getOrInsertComputed(agent, () => ({
      account: blank(agent),
      dueAt: 0,
      allowedAt: 0,
      failures: 0,
    }));
  }

  #show(entry: Entry, account: Account): void {
    delete entry.token;
    if (Bun.deepEquals(entry.account, account)) return;
    entry.account = account;
    this.changed.emit();
  }
}
