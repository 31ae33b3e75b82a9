import type { UsageRecord } from "../../shared/agents/usage/usage.ts";
import type { Tokens } from "../../shared/protocol/messages/usage.ts";
import { addTokens, growth, NO_TOKENS, tokenCount } from "../../shared/usage/tokens.ts";

/** A time in which a pane's agent was at work on a conversation. */
export interface Span {
  pane: number;
  from: number;
  /** Infinity while it lasts. */
  to: number;
}

/** How far one log has been read. */
export interface Cursor {
  /** A byte offset in a file, a time in a database. */
  position: number;
  /** The time of its newest record that has left `recent`. Anything older is a repeat. */
  floor: number;
}

/** All that is remembered of a conversation's logs. Its size does not depend on theirs. */
export interface Progress {
  /** By path. */
  cursors: Map<string, Cursor>;
  /** The last replies, by ID. */
  recent: Map<string, { at: number; tokens: Tokens; cursor: Cursor }>;
  /** The last records that no pane was charged for. One may be, once its turn or conversation is reported. */
  unclaimed: { record: UsageRecord; cursor: Cursor }[];
}

export interface Spent {
  tokens: Tokens;
  model: string | undefined;
}

const RECENT_REPLIES = 256;

/**
 * The pane that a record is charged to. Logs also hold what was spent before a resume, and by the project's other
 * instances, so a record outside every span is nobody's here.
 */
function payer(spans: readonly Span[], { at, delegated }: UsageRecord): number | undefined {
  return spans.findLast(({ from, to }) => from <= at && (at <= to || delegated))?.pane;
}

/** Adds up the records of one reading, by pane. */
export class Tally {
  readonly spent = new Map<number, Spent>();

  constructor(
    private readonly spans: readonly Span[],
    private readonly progress: Progress,
  ) {
    for (const { record, cursor } of progress.unclaimed.splice(0)) this.add(record, cursor);
  }

  /** A reply that is logged again counts only for what it has grown by. */
  add(record: UsageRecord | undefined, cursor: Cursor): void {
    if (!record || tokenCount(record.tokens) === 0) return;
    const { recent, unclaimed } = this.progress;
    const known = recent.get(record.id);
    if (!known && record.at <= cursor.floor) return;
    const pane = payer(this.spans, record);
    if (pane === undefined) {
      if (unclaimed.push({ record, cursor }) > RECENT_REPLIES) unclaimed.shift();
      return;
    }
    const added = growth(record.tokens, known?.tokens ?? NO_TOKENS);
    const before = this.spent.get(pane);
    const model = record.delegated ? before?.model : record.model;
    this.spent.set(pane, { tokens: addTokens(before?.tokens ?? NO_TOKENS, added), model });
    recent.set(record.id, { at: record.at, tokens: addTokens(known?.tokens ?? NO_TOKENS, added), cursor });
    for (const [id, oldest] of recent) {
      if (recent.size <= RECENT_REPLIES) break;
      oldest.cursor.floor = Math.max(oldest.cursor.floor, oldest.at);
      recent.delete(id);
    }
  }
}
