import type { Tone } from "../compositor/theme.ts";
import type { Account, QuotaWindow, Tokens, UsageReport } from "../protocol/messages/usage.ts";

/** A row of the Usage dialog, and of `jackin usage`. */
export interface UsageRow {
  readonly label?: string;
  readonly value: string;
  readonly tone?: Tone | "strong";
}

const METER_COLS = 12;
const ON_PACE = 2;
const MINUTE = 60_000;

/** "950", "12.3k", "4.56M". */
export function compactCount(amount: number): string {
  const rounded = Number(amount.toPrecision(3));
  const step = Math.min(3, Math.floor(Math.log10(Math.max(1, rounded)) / 3));
  return `${Number((rounded / 1000 ** step).toPrecision(3))}${["", "k", "M", "B"][step]}`;
}

/** "3m", "2h 5m", "4d 1h". */
function duration(ms: number): string {
  const minutes = Math.max(1, Math.round(ms / MINUTE));
  const hours = Math.floor(minutes / 60);
  if (hours >= 24) return `${Math.floor(hours / 24)}d ${hours % 24}h`;
  return hours > 0 ? `${hours}h ${minutes % 60}m` : `${minutes}m`;
}

export function percentLeft({ usedPercent }: QuotaWindow): number {
  return Math.round(100 - usedPercent);
}

function toneOf(left: number): Tone | undefined {
  return left <= 10 ? "danger" : left <= 25 ? "warning" : undefined;
}

/** What is left of the quota, against what is left of its time. */
function pace(window: QuotaWindow, now: number): string[] {
  if (!window.resetsAt || !window.lengthMs) return [];
  const ahead = Math.round(percentLeft(window) - Math.min(100, (100 * (window.resetsAt - now)) / window.lengthMs));
  return [Math.abs(ahead) <= ON_PACE ? "on pace" : `${Math.abs(ahead)}% in ${ahead > 0 ? "reserve" : "deficit"}`];
}

function windowRow(window: QuotaWindow, now: number): UsageRow {
  const { label, resetsAt } = window;
  const left = percentLeft(window);
  const meter = "■".repeat(Math.ceil((left * METER_COLS) / 100)).padEnd(METER_COLS, "□");
  const over = resetsAt !== null && resetsAt <= now;
  const timing = over
    ? ["has reset since"]
    : resetsAt
      ? [`resets in ${duration(resetsAt - now)}`, ...pace(window, now)]
      : [];
  const value = [`${meter} ${left}% left`, ...timing].join(" · ");
  return { label, value, tone: over ? "muted" : (toneOf(left) ?? "good") };
}

export function accountRows(account: Account, now: number, refreshing = false): UsageRow[] {
  const { title, label, status, windows, fetchedAt, problem, retryAt } = account;
  const age = fetchedAt && `updated ${now - fetchedAt < MINUTE ? "just now" : `${duration(now - fetchedAt)} ago`}`;
  const heading = [title, label, refreshing ? "refreshing…" : age].filter(Boolean).join(" · ");
  const retry = retryAt && retryAt > now ? ` Next try in ${duration(retryAt - now)}.` : "";
  const tone = status === "unsupported" ? "muted" : "warning";
  return [
    { value: heading, tone: "strong" },
    ...windows.map((window) => windowRow(window, now)),
    ...(problem ? [{ value: problem + retry, tone } as const] : []),
  ];
}

function tokenText({ input, output, cacheRead, cacheWrite }: Tokens): string {
  const [a, b, c, d] = [input, output, cacheRead, cacheWrite].map(compactCount);
  return `${a} in · ${b} out · ${c} cache read · ${d} cache write`;
}

export function tokenRows({ total, panes }: Pick<UsageReport, "total" | "panes">): UsageRow[] {
  return [
    { value: "Tokens", tone: "strong" },
    ...panes.map(({ id, label, codename, tokens }): UsageRow => {
      const split = panes.some((other) => other.id !== id && other.codename === codename);
      const name = [label, codename, split && `[${id}]`].filter(Boolean).join(" ");
      return tokens
        ? { label: name, value: tokenText(tokens) }
        : { label: name, value: "no conversation reported", tone: "muted" };
    }),
    { label: "Instance", value: tokenText(total) },
  ];
}

const STATUS_WORDS: Partial<Record<Account["status"], string>> = {
  needs_login: "Quota: sign in",
  error: "Quota unavailable",
};

/** An account in a few words: `Session 89% · Weekly 73%` of what is left. Nothing where there is no quota to speak of. */
export function quotaSummary(
  { status, windows }: Account,
  now: number,
): { text: string; short: string; tone: Tone | undefined } | undefined {
  const running = windows.filter(({ resetsAt }) => resetsAt === null || resetsAt > now);
  const [tightest] = running.toSorted((a, b) => b.usedPercent - a.usedPercent);
  if (!tightest) {
    const text = STATUS_WORDS[status === "stale" ? "error" : status];
    return text === undefined ? undefined : { text, short: "Quota ?", tone: undefined };
  }
  const name = (window: QuotaWindow): string => `${window.label} ${percentLeft(window)}%`;
  const mark = status === "fresh" ? "" : " (stale)";
  const shown = running.filter((window, index) => index < 2 || window === tightest);
  return {
    text: shown.map(name).join(" · ") + mark,
    short: name(tightest) + mark,
    tone: toneOf(percentLeft(tightest)),
  };
}
