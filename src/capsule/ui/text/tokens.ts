import { type Joined, join, type Lines, type Position, type Range, wrappedRows } from "./lines.ts";
import { mended } from "./mend.ts";

export interface Token {
  readonly kind: "url" | "path" | "word";
  readonly text: string;
  readonly range: Range;
}

type Span = readonly [from: number, to: number];

/** How far a token may run each way from the pointer, in characters. */
const REACH = 4096;
const CLOSERS: Record<string, string> = { ")": "(", "]": "[", "}": "{" };
const QUOTES = "\"'`“”‘’";
// Box-drawing characters count as breaks, since agents draw frames right up against their text.
const WORD = /[^\s|()[\]{}<>,;!\u2500-\u257f]+/g;

function trimUrl(url: string): string {
  const surplus = new Map(
    Object.entries(CLOSERS).map(([closer, opener]) => [closer, url.split(closer).length - url.split(opener).length]),
  );
  let end = url.length;
  for (; end > 0; end--) {
    const last = url.charAt(end - 1);
    const unmatched = surplus.get(last) ?? 0;
    if (unmatched > 0) surplus.set(last, unmatched - 1);
    else if (!`${QUOTES}.,;:!?`.includes(last)) break;
  }
  return url.slice(0, end);
}

function urlAt(text: string, index: number): Span | undefined {
  // A Markdown link's label ends at "](", where its target starts.
  for (const match of text.matchAll(/(?:https?:\/\/|mailto:)(?:(?!\]\()[^\s"<>\u2500-\u257f])+/gi)) {
    if (match.index > index) break;
    if (index >= match.index + match[0].length) continue;
    const to = match.index + trimUrl(match[0]).length;
    if (index < to) return [match.index, to];
  }
  return undefined;
}

function quotedPathAt(text: string, index: number): Span | undefined {
  // An apostrophe inside a word opens nothing.
  for (const match of text.matchAll(/(?<![\p{L}\p{N}\\])(["'`])((?:\\.|(?!\1)[^\\])*)\1/gu)) {
    const inside = match[2] as string;
    const from = match.index + 1;
    if (index < from || index >= from + inside.length) continue;
    const nested = quotedPathAt(inside, index - from);
    if (nested) return [from + nested[0], from + nested[1]];
    if (inside.includes("/")) return [from, from + inside.length];
  }
  return undefined;
}

function wordAt(text: string, index: number): Span | undefined {
  const match = text.matchAll(WORD).find((word) => index >= word.index && index < word.index + word[0].length);
  if (!match) return undefined;
  let [from, to] = [match.index, match.index + match[0].length];
  while (from < to && QUOTES.includes(text.charAt(from))) from++;
  while (from < to && `${QUOTES}.:?`.includes(text.charAt(to - 1))) to--;
  return from < to ? [from, to] : undefined;
}

const RULES = [
  ["url", urlAt],
  ["path", quotedPathAt],
  ["word", wordAt],
] as const;

function tokenIn(joined: Joined, position: Position): Token | undefined {
  const index = joined.indexAt(position);
  if (index < 0) return undefined;
  for (const [kind, rule] of RULES) {
    const span = rule(joined.text, index);
    if (span) return { kind, text: joined.text.slice(...span), range: joined.range(...span) };
  }
  return undefined;
}

/** `readingsAt` for any cell of one row, which is read only once. */
export function readingsOn(pane: Lines, line: number): (column: number) => Token[] {
  const printed = join(pane, ...wrappedRows(pane, line, Math.ceil(REACH / pane.cols)));
  const wholes = mended(pane, line);
  return (column) => {
    const position = { line, column };
    const whole = wholes.find((joined) => joined.indexAt(position) >= 0);
    return [whole, printed].flatMap((joined) => (joined && tokenIn(joined, position)) ?? []);
  };
}

/** The token on a cell; and before it, if its program seems to have broken it over rows, the whole of that. */
export function readingsAt(pane: Lines, { line, column }: Position): Token[] {
  return readingsOn(pane, line)(column);
}

/** The URL, else the quoted path, else the word on a cell, followed across wrapped rows. */
export function tokenAt(pane: Lines, position: Position): Token | undefined {
  return readingsAt(pane, position)[0];
}

/** Where a cell leads: its OSC 8 target, else the URL that it is part of. */
export function linkAt(pane: Lines, position: Position): { target: string; range?: Range } | undefined {
  const target = pane.linkAt(position.line, position.column);
  if (target) return { target };
  const token = tokenAt(pane, position);
  return token?.kind === "url" ? { target: token.text, range: token.range } : undefined;
}
