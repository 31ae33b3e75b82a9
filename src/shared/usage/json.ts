import type { Account, PaneUsage, Tokens } from "../protocol/messages/usage.ts";
import { percentLeft } from "./describe.ts";

const timestamp = (ms: number | null): string | null => (ms === null ? null : new Date(ms).toISOString());

/** Without `tokens`, each count is null. */
export function tokensJson(tokens: Tokens | null): object {
  return {
    input_tokens: tokens?.input ?? null,
    output_tokens: tokens?.output ?? null,
    cache_read_tokens: tokens?.cacheRead ?? null,
    cache_write_tokens: tokens?.cacheWrite ?? null,
    cost_usd: tokens?.cost ? Number(tokens.cost.toFixed(6)) : null,
  };
}

export function paneJson({ id, label, codename, agent, model, tokens }: PaneUsage): object {
  return { id, label, codename, agent, model, ...tokensJson(tokens) };
}

export function accountJson({ agent, label, status, windows, fetchedAt, problem, retryAt }: Account): object {
  return {
    provider: agent,
    account_label: label,
    status,
    windows: windows.map((window) => ({
      label: window.label,
      used_percent: window.usedPercent,
      remaining_percent: percentLeft(window),
      resets_at: timestamp(window.resetsAt),
    })),
    fetched_at: timestamp(fetchedAt),
    retry_at: timestamp(retryAt),
    last_error: problem,
  };
}
