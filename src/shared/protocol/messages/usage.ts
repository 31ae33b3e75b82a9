import * as v from "valibot";
import { defineCall, defineEvent } from "../define.ts";
import { cleanedLine } from "../fields.ts";
import { SessionId } from "./sessions.ts";

const Line = cleanedLine(300);
const Amount = v.pipe(v.number(), v.finite(), v.minValue(0));
/** Milliseconds since the epoch, within what a Date holds. */
const Time = v.pipe(Amount, v.maxValue(8.64e15));

/** The four counts do not overlap: `input` is what no cache held, and `output` includes reasoning. */
export const Tokens = v.object({
  input: Amount,
  output: Amount,
  cacheRead: Amount,
  cacheWrite: Amount,
  /** In US dollars, where the agent logs it; else 0. */
  cost: Amount,
});
export type Tokens = v.InferOutput<typeof Tokens>;

export const PaneUsage = v.object({
  id: SessionId,
  label: Line,
  codename: v.nullable(Line),
  agent: Line,
  model: v.nullable(Line),
  /** Null while no conversation of the pane is known. */
  tokens: v.nullable(Tokens),
});
export type PaneUsage = v.InferOutput<typeof PaneUsage>;

export const QuotaWindow = v.object({
  /** "Session", "Weekly", "Weekly Opus". */
  label: Line,
  usedPercent: v.pipe(Amount, v.maxValue(100)),
  resetsAt: v.nullable(Time),
  lengthMs: v.nullable(Amount),
});
export type QuotaWindow = v.InferOutput<typeof QuotaWindow>;

export const Account = v.object({
  agent: Line,
  /** "Claude Code". */
  title: Line,
  /** "max plan", "dana@example.com". */
  label: v.nullable(Line),
  /** `stale` has the last good windows, and `error` has none. `pending` was never asked. */
  status: v.picklist(["fresh", "stale", "pending", "needs_login", "unsupported", "error"]),
  windows: v.array(QuotaWindow),
  fetchedAt: v.nullable(Time),
  /** Why there are no fresh windows, with the fix. */
  problem: v.nullable(Line),
  /** The provider is not asked again before this time. */
  retryAt: v.nullable(Time),
});
export type Account = v.InferOutput<typeof Account>;

export const UsageReport = v.object({
  /** Over the instance's life, closed panes included. */
  total: Tokens,
  /** The live panes that run, or ran, an agent. */
  panes: v.array(PaneUsage),
  accounts: v.array(Account),
});
export type UsageReport = v.InferOutput<typeof UsageReport>;

/**
 * Token totals as the logs stand now. Quota comes from memory while that is warm. Where it is not, the provider is
 * asked: `wait` waits for that (10 s at most), `background` answers at once, and `cached` asks nobody.
 * With `watch`, `UsageChanged` follows on this connection; unless `cached`, quota is kept fresh while that lasts.
 */
export const ReadUsage = defineCall(
  "usage.read",
  v.object({ quota: v.picklist(["wait", "background", "cached"]), watch: v.optional(v.boolean(), false) }),
  UsageReport,
);

export const UsageChanged = defineEvent("usage.changed", UsageReport);
