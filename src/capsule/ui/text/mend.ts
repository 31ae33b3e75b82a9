import { type Joined, type Lines, type Position, type Range, textOf } from "./lines.ts";

/** A run of cells without blanks; `to` is the column after it. */
interface Word {
  readonly line: number;
  readonly from: number;
  readonly to: number;
  readonly cells: readonly string[];
  readonly text: string;
}

interface Row {
  readonly words: readonly Word[];
  /** The column at which its text must end: that of a frame, or the pane's width. */
  readonly edge: number;
}

const MOST_ROWS = 100;
/** How much room a program may leave at the right and still have run out of it. */
const MARGIN = 10;
/** Nothing wraps its links at fewer columns, unless the pane makes it. */
const NARROWEST = 40;
const BLANK = /^[\s\u2500-\u259f]$/;
const URL_START = /https?:\/\/|mailto:/i;

function isBlank(cell: string): boolean {
  return cell === " " || (cell > "~" && BLANK.test(cell));
}

function rowAt(pane: Lines, line: number): Row {
  const cells = pane.line(line)?.cells ?? [];
  const words: Word[] = [];
  for (let from = 0, to = 0; from < cells.length; from = ++to) {
    while (to < cells.length && !isBlank(cells[to] as string)) to++;
    if (to === from) continue;
    const own = cells.slice(from, to);
    words.push({ line, from, to, cells: own, text: own.join("") });
  }
  const end = words.at(-1)?.to ?? 0;
  const frame = cells.findIndex((cell, column) => column >= end && cell !== " " && cell.trim() !== "");
  return { words, edge: frame < 0 ? pane.cols : frame };
}

function rowsOf(pane: Lines): (line: number) => Row {
  const seen = new Map<number, Row>();
  return (line) => seen.getOrInsertComputed(line, () => rowAt(pane, line));
}

/** Whether the first word of `next` carries on the URL or path in `pieces`, which ends `row`. */
function carriesOn(pieces: readonly Word[], row: Row, next: Row): boolean {
  const [first, last, word] = [pieces[0], pieces.at(-1), next.words[0]];
  if (!first || !last || !word || word.to > last.to) return false;
  const text = pieces.map((piece) => piece.text).join("");
  if (/^(\w+:\/\/|[^\w%]$|\d+[.)]$)/.test(word.text) && (next.words.length > 1 || word.text.length > 1)) return false;
  // Only a word that is too long for a row of its own gets broken.
  if (text.length + word.text.length <= last.to - word.from) return false;
  if (pieces.length > 1) return last.to === first.to && word.from === last.from;
  const room = row.edge - last.to;
  const alone = next.words.length === 1;
  const prose = /^\p{L}+[.,:;!?]?$/u.test(word.text) && (!alone || (room > 2 && /^\p{Lu}/u.test(word.text)));
  if (URL_START.test(text)) {
    if (room <= MARGIN) return room === 0 ? !(prose && /^\p{Lu}\p{Ll}+$/u.test(word.text)) : !prose;
    return alone && last.to >= NARROWEST && (word.to === last.to || /[&%]/.test(word.text));
  }
  // In a list of paths, the next one starts as this one does.
  const sibling = word.text.split("/")[0] === text.split("/")[0];
  return text.includes("/") && room <= MARGIN && word.from > 0 && !prose && !sibling;
}

/** The pieces of a broken URL or path that starts at the end of that row. */
function piecesFrom(rows: (line: number) => Row, pane: Lines, start: number): Word[] {
  const pieces = rows(start).words.slice(-1);
  // The tail of what the terminal wrapped starts nothing.
  if (pane.isWrapped(start) && pieces[0]?.from === 0) return pieces;
  for (let line = start; pieces.length > 0 && line - start < MOST_ROWS; line++) {
    const next = rows(line + 1);
    const word = next.words[0];
    // The terminal's own wrapping needs no guess.
    if (!word || (pane.isWrapped(line + 1) && word.from === 0) || !carriesOn(pieces, rows(line), next)) break;
    pieces.push(word);
    if (next.words.length > 1) break;
  }
  return pieces;
}

function joined(pieces: readonly Word[]): Joined {
  const origins: Position[] = pieces.flatMap(({ line, from, cells }) =>
    cells.flatMap((cell, index) => Array.from({ length: cell.length }, () => ({ line, column: from + index }))),
  );
  return {
    text: pieces.map(({ text }) => text).join(""),
    range: (from, to) => ({ start: origins[from] as Position, end: origins[to - 1] as Position }),
    indexAt: ({ line, column }) => origins.findIndex((at) => at.line === line && at.column === column),
  };
}

/** The URL or path that a program broke between this row and the next, as one string. */
function acrossBreak(rows: (line: number) => Row, pane: Lines, line: number): Joined | undefined {
  let start = line;
  while (line - start < MOST_ROWS && rows(start).words.length === 1) start--;
  for (; start <= line; start++) {
    const pieces = piecesFrom(rows, pane, start);
    if (start + pieces.length - 1 > line) return joined(pieces);
    start += Math.max(0, pieces.length - 1);
  }
  return undefined;
}

/** The URLs and paths that a program wrapped and indented at either end of a row, as agents do with sign-in links. */
export function mended(pane: Lines, line: number): Joined[] {
  const rows = rowsOf(pane);
  return [line - 1, line].flatMap((above) => acrossBreak(rows, pane, above) ?? []);
}

/** A selection's text, without the breaks and indents if all of it is one such URL or path. */
export function mendedText(pane: Lines, range: Range): string {
  const text = textOf(pane, range);
  const rows = range.end.line - range.start.line;
  const whole = rows > 0 && rows <= MOST_ROWS ? acrossBreak(rowsOf(pane), pane, range.start.line)?.text : undefined;
  const bare = whole === undefined ? "" : text.replace(/[\s\u2500-\u259f]/g, "");
  return bare && whole?.includes(bare) ? bare : text;
}
