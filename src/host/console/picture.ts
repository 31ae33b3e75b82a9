import type { Style } from "../../shared/compositor/cell.ts";
import type { Point, Rect } from "../../shared/compositor/geometry.ts";
import type { Grid } from "../../shared/compositor/grid.ts";
import { graphemes, graphemeWidth } from "../../shared/compositor/measure.ts";
import { type Picture, PREVIEW_LIMIT, type Run } from "../../shared/protocol/messages/preview.ts";

interface Cell extends Style {
  readonly x: number;
  readonly text: string;
}

/** A stretch of one of the pane's lines, which takes one row. */
interface Fold {
  readonly line: number;
  readonly from: number;
  readonly cells: Cell[];
}

/** Blanks, rules and borders, which are not worth a row of their own. */
const FILLER = /^[ \u2500-\u259f]$/;
const LONGEST_WORD = 24;

function cellsOf(runs: readonly Run[]): Cell[] {
  const cells: Cell[] = [];
  let x = 0;
  // Text without width moves no column, so it is bounded apart.
  let budget = 4 * PREVIEW_LIMIT.cols;
  for (const [start, run, fg, bg] of runs) {
    x = Math.max(x, start);
    budget -= run.length;
    if (x >= PREVIEW_LIMIT.cols || budget < 0) break;
    for (const text of graphemes(run)) {
      const width = graphemeWidth(text);
      if (width > 0) cells.push({ x, text, fg, bg });
      x += width;
    }
  }
  return cells;
}

/** Removes the start of the word that goes on at column `x`, unless that is over `most` cells back. */
function takeLastWord(cells: Cell[], x: number, most: number): Cell[] {
  let start = x;
  for (let index = cells.length - 1; index >= 0 && x - start <= most; index--) {
    const cell = cells[index] as Cell;
    if (cell.text === " " || cell.x + graphemeWidth(cell.text) < start) return cells.splice(index + 1);
    start = cell.x;
  }
  return [];
}

/** A line that is too wide goes on below, since what is cut off could be the end of a command to approve. */
function fold(runs: readonly Run[], line: number, cols: number): Fold[] {
  const folds: Fold[] = [{ line, from: 0, cells: [] }];
  const cells = cellsOf(runs);
  const last = cells.findLastIndex(({ text }) => !FILLER.test(text));
  for (const [index, cell] of cells.entries()) {
    const open = folds.at(-1) as Fold;
    if (cell.x + graphemeWidth(cell.text) <= open.from + cols) open.cells.push(cell);
    else if (index > last) break;
    else if (!FILLER.test(cell.text)) {
      const word = [...takeLastWord(open.cells, cell.x, Math.min(LONGEST_WORD, cols >> 1)), cell];
      folds.push({ line, from: word[0]?.x ?? 0, cells: word });
    }
  }
  return folds;
}

/** Draws the end of a pane's screen, or what lies `back` rows above it. Gives the cursor, and how far back it got. */
export function drawPicture(
  grid: Grid,
  area: Rect,
  { lines, cursor }: Picture,
  back = 0,
): { cursor: Point | undefined; back: number } {
  const folds: Fold[] = [];
  const isBlank = (line: number): boolean =>
    line !== cursor?.y && (lines[line] ?? []).every(([, text]) => !text.trim());
  for (let line = lines.length - 1; line >= 0 && folds.length < area.rows + back; line--) {
    // A full-screen agent has its talk at the top and its prompt at the bottom, and both should show.
    if (lines.length > area.rows && isBlank(line) && isBlank(line + 1)) continue;
    folds.unshift(...fold(lines[line] ?? [], line, area.cols));
  }
  const first = Math.max(0, folds.length - area.rows - back);
  let place: Point | undefined;
  for (const [row, { line, from, cells }] of folds.slice(first, first + area.rows).entries()) {
    const y = area.y + row;
    for (const cell of cells) grid.text(area.x + cell.x - from, y, cell.text, cell, area.cols);
    if (cursor?.y === line && cursor.x >= from) place = { x: area.x + Math.min(cursor.x - from, area.cols - 1), y };
  }
  return { cursor: place, back: Math.max(0, folds.length - area.rows - first) };
}
