import { clamp, type Rect, type Size } from "../geometry.ts";
import type { Grid } from "../grid.ts";
import { truncate } from "../measure.ts";
import type { Surface, Tone } from "../theme.ts";

/** The outer width of an ordinary dialog. */
export const DIALOG_COLS = 50;
/** The columns that a box's border and padding take. */
export const BOX_MARGIN = 4;

/** The rectangle of a box with `rows` rows inside, a little above the middle of the area and no larger than it. */
export function centre(area: Rect, wanted: Size): Rect {
  const cols = Math.min(wanted.cols, area.cols);
  const rows = Math.min(wanted.rows + 2, area.rows);
  return { x: area.x + ((area.cols - cols) >> 1), y: area.y + Math.floor((area.rows - rows) * 0.4), cols, rows };
}

/** Draws an empty box and returns its inside, which is padded by a column on each side. */
export function drawBox(grid: Grid, rect: Rect, surface: Surface, title: string, tone: Tone = "text"): Rect {
  const { x, y, cols, rows } = rect;
  const edge = tone === "text" ? surface.line : surface[tone];
  const line = "─".repeat(Math.max(0, cols - 2));
  grid.fill(rect, edge, "│");
  grid.fill({ x: x + 1, y, cols: cols - 2, rows }, surface.text);
  grid.text(x, y, `╭${line}╮`, edge);
  grid.text(x, y + rows - 1, `╰${line}╯`, edge);
  if (title) grid.text(x + 1, y, ` ${truncate(title, cols - BOX_MARGIN)} `, surface.strong, cols - 2);
  return { x: x + 2, y: y + 1, cols: cols - BOX_MARGIN, rows: rows - 2 };
}

/** The part of a one-column track that stands for the rows in view. */
export function thumb(track: Rect, first: number, total: number): Rect {
  const rows = clamp(Math.round((track.rows * track.rows) / total), 1, track.rows);
  return { ...track, y: track.y + Math.round(((track.rows - rows) * first) / Math.max(1, total - track.rows)), rows };
}

/** Shows on a box's right border which of its `total` rows are in view. */
export function drawScrollMark(grid: Grid, view: Rect, surface: Surface, first: number, total: number): void {
  if (total <= view.rows || view.rows < 1) return;
  grid.fill(thumb({ ...view, x: view.x + view.cols + 1, cols: 1 }, first, total), surface.muted, "┃");
}
