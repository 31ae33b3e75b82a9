import * as v from "valibot";
import type { Conversation } from "../../protocol/messages/status.ts";
import type { QuotaWindow, Tokens } from "../../protocol/messages/usage.ts";

/** What one reply of a model took. */
export interface UsageRecord {
  /** Records with the same ID are about the same reply. */
  id: string;
  /** Milliseconds since the epoch. */
  at: number;
  tokens: Tokens;
  model: string | undefined;
  /** A subagent's, which may go on after the turn that started it. */
  delegated: boolean;
}

/** A glob below a folder, which is absolute or relative to the home. */
export interface LogFiles {
  folder: string;
  glob: string;
  /** Only the files that have this text near their start. */
  heading?: string;
}

export type TokenLog =
  /** JSON lines that are only ever appended. */
  | {
      kind: "lines";
      /** Where the conversation's records from `since` to `now` are. */
      files(conversation: Conversation, since: number, now: number): LogFiles[];
      /** Only lines with this text are parsed. */
      marker: string;
      record(line: string): UsageRecord | undefined;
    }
  | {
      kind: "sqlite";
      path: string;
      /** Takes `$conversation` and `$since`, and gives the rows changed since then, oldest first. */
      query: string;
      record(row: unknown): UsageRecord | undefined;
    };

/** Where a subscription's quota windows are asked for. */
export interface QuotaApi {
  host: string;
  baseUrl: { variable: string; fallback: string };
  path: string;
  /** Besides the bearer token. `login` is the login file's content, if the token is from there. */
  headers(login: unknown): Record<string, string>;
  /** Throws if the reply has another shape. */
  windows(reply: unknown): QuotaWindow[];
}

export interface AgentUsage {
  log?: TokenLog;
  quota?: QuotaApi;
}

/** Logs leave out counts that are zero. */
export const Count = v.fallback(v.pipe(v.number(), v.minValue(0), v.maxValue(1e12)), 0);
export const IsoTime = v.pipe(v.string(), v.transform(Date.parse), v.minValue(0));
/** Providers report a little over 100 for a limit that was overrun. */
export const Percent = v.pipe(v.number(), v.toMinValue(0), v.toMaxValue(100));

export const HOUR = 3_600_000;
export const DAY = 24 * HOUR;
export const WEEK = 7 * DAY;
