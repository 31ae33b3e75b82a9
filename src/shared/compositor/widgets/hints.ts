import type { Rect } from "../geometry.ts";
import type { Grid } from "../grid.ts";
import { textWidth } from "../measure.ts";
import type { Surface } from "../theme.ts";

export type Hint = readonly [key: string, effect: string];

const GAP = 2;

/** Draws as many hints as fit in one row. The last, which is the way out, is the last to go. */
export function drawHints(grid: Grid, row: Rect, surface: Surface, hints: readonly Hint[]): void {
  const shown = [...hints];
  const width = (): number => shown.reduce((sum, hint) => sum + textWidth(hint.join(" ")) + GAP, -GAP);
  while (shown.length > 0 && width() > row.cols) shown.splice(Math.max(0, shown.length - 2), 1);
  let { x } = row;
  for (const [key, effect] of shown) {
    x = grid.text(x, row.y, key, surface.strong);
    x = grid.text(x + 1, row.y, effect, surface.muted) + GAP;
  }
}
