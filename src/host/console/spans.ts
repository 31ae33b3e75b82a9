import type { Rect } from "../../shared/compositor/geometry.ts";
import type { Grid } from "../../shared/compositor/grid.ts";
import { textWidth, truncate } from "../../shared/compositor/measure.ts";
import type { Surface } from "../../shared/compositor/theme.ts";

/** A piece of a line, in one tone. */
export type Span = readonly [text: string, tone: keyof Surface];

export function spansWidth(spans: readonly Span[]): number {
  return spans.reduce((sum, [text]) => sum + textWidth(text), 0);
}

/** The groups that hold anything, with `separator` between them. The last go until the rest fit in `room`. */
export function joined(groups: readonly (readonly Span[])[], separator: Span, room = Infinity): Span[] {
  const filled = groups.filter((group) => group.length > 0);
  const spans = filled.flatMap((group, index) => (index ? [separator, ...group] : group));
  return filled.length > 1 && spansWidth(spans) > room ? joined(filled.slice(0, -1), separator, room) : spans;
}

/** Draws one line, with an ellipsis where it does not fit. Returns the next column. */
export function drawSpans(grid: Grid, line: Omit<Rect, "rows">, surface: Surface, spans: readonly Span[]): number {
  let { x } = line;
  for (const [text, tone] of spans) {
    x = grid.text(x, line.y, truncate(text, line.x + line.cols - x), surface[tone]);
  }
  return x;
}
