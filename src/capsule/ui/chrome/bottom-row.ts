import type { Rect } from "../../../shared/compositor/geometry.ts";
import type { Grid } from "../../../shared/compositor/grid.ts";
import { textWidth, truncate } from "../../../shared/compositor/measure.ts";
import type { Theme, Tone } from "../../../shared/compositor/theme.ts";
import { cleanLine } from "../../../shared/text.ts";
import type { Spots } from "./spots.ts";

/** A piece of the context bar. */
export interface Segment {
  /** The left is for the branch or pull request, and is cut to fit. On the right, a segment shows whole or not at all. */
  readonly side: "left" | "right";
  readonly text: string;
  /** For when `text` does not fit on the right. */
  readonly short?: string | undefined;
  readonly tone?: Tone | undefined;
  readonly click?: (() => void) | undefined;
}

/** The left side keeps this much before the right gets more than its first segment. */
const LEFT_COLS = 28;

function drawSegment(grid: Grid, theme: Theme, spots: Spots, x: number, id: string, segment: Segment): number {
  const { text, click, tone = "muted" } = segment;
  const rect = { x, y: grid.rows - 1, cols: textWidth(text) + 2, rows: 1 };
  const hovered = click !== undefined && spots.add({ id: `segment ${id}`, rect, click });
  const style = hovered ? theme.raised[tone === "muted" ? "text" : tone] : theme.panel[tone];
  return grid.text(x, rect.y, ` ${text} `, style);
}

/**
 * Draws the context bar. Right segments go from the edge inwards, and the first always shows. With `reserved`,
 * the left side is left empty and has that many columns if it can. Returns the left side's room.
 */
export function drawBottomRow(
  grid: Grid,
  theme: Theme,
  spots: Spots,
  segments: readonly (readonly [id: string, segment: Segment])[],
  reserved: number | undefined,
): Rect {
  const y = grid.rows - 1;
  grid.fill({ x: 0, y, cols: grid.cols, rows: 1 }, theme.panel.text);
  const left = reserved === undefined ? segments.filter(([, { side }]) => side === "left") : [];
  let end = grid.cols;
  for (const [id, segment] of segments.filter(([, { side }]) => side === "right")) {
    const room = end - 2 - (end === grid.cols ? 0 : (reserved ?? (left.length > 0 ? LEFT_COLS : 0)));
    const text = [segment.text, segment.short ?? ""]
      .map((form) => cleanLine(form))
      .find((form) => textWidth(form) <= room);
    if (!text) continue;
    end -= textWidth(text) + 2;
    drawSegment(grid, theme, spots, end, id, { ...segment, text });
  }
  let x = 0;
  for (const [id, segment] of left) {
    const text = truncate(cleanLine(segment.text), end - x - 2);
    if (text) x = drawSegment(grid, theme, spots, x, id, { tone: "text", ...segment, text });
  }
  return { x: 1, y, cols: end - 1, rows: 1 };
}
