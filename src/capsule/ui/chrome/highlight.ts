import { EXTENDED, PLAIN, type Style } from "../../../shared/compositor/cell.ts";
import type { Rect } from "../../../shared/compositor/geometry.ts";
import type { Grid } from "../../../shared/compositor/grid.ts";
import type { Range } from "../text/lines.ts";

/** A pane on the screen. */
export interface Placed {
  readonly rect: Rect;
  /** The line in its first row. */
  readonly top: number;
}

const KEEP_LINK: Style = { ...PLAIN, bg: EXTENDED };

/** Restyles the part of a range that is in view. `keep` masks the cells' own style. */
export function highlight(grid: Grid, { rect, top }: Placed, range: Range, style: Style, keep = KEEP_LINK): void {
  const { start, end } = range;
  for (let line = Math.max(top, start.line); line <= Math.min(top + rect.rows - 1, end.line); line++) {
    const from = line === start.line ? start.column : 0;
    const to = Math.min(rect.cols, line === end.line ? end.column + 1 : rect.cols);
    grid.restyle({ x: rect.x + from, y: rect.y + line - top, cols: to - from, rows: 1 }, style, keep);
  }
}
