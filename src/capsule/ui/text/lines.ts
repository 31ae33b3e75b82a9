import type { PaneScreen } from "../../panes/pane.ts";

/** A cell of a pane's content. The line number stays with the content while output scrolls. */
export interface Position {
  readonly line: number;
  readonly column: number;
}

/** Both ends are included. */
export interface Range {
  readonly start: Position;
  readonly end: Position;
}

export type Lines = Pick<PaneScreen, "line" | "lineText" | "isWrapped" | "linkAt" | "cols">;

/** Rows as one string, with the cells that each UTF-16 unit of it came from. */
export interface Joined {
  readonly text: string;
  /** The cells of `text.slice(from, to)`. */
  range(from: number, to: number): Range;
  /** The index of the character on a cell, or -1. */
  indexAt(position: Position): number;
}

export function compare(a: Position, b: Position): number {
  return a.line - b.line || a.column - b.column;
}

/** A row's cells, without the gap that a wide character leaves when it moves on to the next row. */
function cellsOf(pane: Lines, line: number): string[] {
  const cells = pane.line(line)?.cells ?? [];
  const gap = cells.at(-1) === " " && pane.isWrapped(line + 1) && pane.line(line + 1)?.cells[1] === "";
  return gap ? cells.slice(0, -1) : cells;
}

export function join(pane: Lines, first: number, last: number): Joined {
  const { cols } = pane;
  const rows: string[][] = [];
  // For each UTF-16 unit, its cell, counted from the start of the first row.
  const origins: number[] = [];
  for (let row = 0; row <= last - first; row++) {
    const cells = cellsOf(pane, first + row);
    rows.push(cells);
    for (let column = 0; column < cells.length; column++) {
      for (let units = (cells[column] as string).length; units > 0; units--) origins.push(row * cols + column);
    }
  }
  const at = (index: number): Position => {
    const origin = origins[index] ?? 0;
    return { line: first + Math.floor(origin / cols), column: origin % cols };
  };
  const isRightHalf = (line: number, column: number): boolean => rows[line - first]?.[column] === "";
  return {
    text: rows.map((cells) => cells.join("")).join(""),
    range(from, to) {
      const { line, column } = at(to - 1);
      return { start: at(from), end: { line, column: isRightHalf(line, column + 1) ? column + 1 : column } };
    },
    indexAt: ({ line, column }) =>
      origins.indexOf((line - first) * cols + (isRightHalf(line, column) ? column - 1 : column)),
  };
}

/** The rows that one printed line wrapped over, looking at most `reach` rows each way. */
export function wrappedRows(pane: Lines, line: number, reach: number): [first: number, last: number] {
  let [first, last] = [line, line];
  while (line - first < reach && pane.isWrapped(first)) first--;
  while (last - line < reach && pane.isWrapped(last + 1)) last++;
  return [first, last];
}

/** The text of a range as it was printed: wrapped rows are joined, and other rows lose their trailing blanks. */
export function textOf(pane: Lines, { start, end }: Range): string {
  let text = "";
  for (let line = start.line; line <= end.line; line++) {
    const continues = pane.isWrapped(line + 1);
    if (!continues && line > start.line && line < end.line) {
      text += `${pane.lineText(line)}\n`;
      continue;
    }
    const cells = cellsOf(pane, line);
    const from = line === start.line ? start.column - (cells[start.column] === "" ? 1 : 0) : 0;
    const part = cells.slice(from, line === end.line ? end.column + 1 : undefined).join("");
    text += continues ? part : part.trimEnd() + (line < end.line ? "\n" : "");
  }
  return text;
}
