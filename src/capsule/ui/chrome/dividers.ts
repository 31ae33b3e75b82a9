import { contains, type Point, type Rect } from "../../../shared/compositor/geometry.ts";
import type { Grid } from "../../../shared/compositor/grid.ts";
import type { Theme } from "../../../shared/compositor/theme.ts";
import type { Divider } from "../../layout/tree.ts";

// By the neighbours that are dividers too: bit 0 for the one before, bit 1 for the one after.
const UPRIGHT = ["│", "┤", "├", "┼"];
const LEVEL = ["─", "┴", "┬", "┼"];

/** The lines between panes, lit around the focused one. */
export function drawDividers(grid: Grid, { page }: Theme, dividers: readonly Divider[], focused: Rect): void {
  const around = { x: focused.x - 1, y: focused.y - 1, cols: focused.cols + 2, rows: focused.rows + 2 };
  const isLine = (point: Point): number => Number(dividers.some(({ rect }) => contains(rect, point)));
  for (const { rect, split } of dividers) {
    const upright = split.axis === "x";
    const length = upright ? rect.rows : rect.cols;
    const focusIsFirst = focused[split.axis] < rect[split.axis];
    for (let step = 0; step < length; step++) {
      const [x, y] = upright ? [rect.x, rect.y + step] : [rect.x + step, rect.y];
      const [dx, dy] = upright ? [1, 0] : [0, 1];
      const joins = isLine({ x: x - dx, y: y - dy }) + 2 * isLine({ x: x + dx, y: y + dy });
      // A lone line borders both panes, so its first half stands for the first pane and the rest for the second.
      const lit = dividers.length === 1 ? step < length / 2 === focusIsFirst : contains(around, { x, y });
      grid.fill({ x, y, cols: 1, rows: 1 }, lit ? page.accent : page.line, (upright ? UPRIGHT : LEVEL)[joins]);
    }
  }
}
