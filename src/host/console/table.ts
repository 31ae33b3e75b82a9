import { clamp, contains, type Point, type Rect } from "../../shared/compositor/geometry.ts";
import type { Grid } from "../../shared/compositor/grid.ts";
import type { Surface, Theme } from "../../shared/compositor/theme.ts";
import { thumb } from "../../shared/compositor/widgets/box.ts";
import { COLUMN_GAP, type Column, fitColumns } from "./columns.ts";
import type { Roster } from "./roster.ts";
import type { Row } from "./rows.ts";
import { drawSpans, type Span, spansWidth } from "./spans.ts";

/** The list of instances under its headings, scrolled so that the selected one shows. */
export class Table {
  #body: Rect = { x: 0, y: 0, cols: 0, rows: 1 };
  #visible: Row[] = [];
  #first = 0;

  get page(): number {
    return this.#body.rows;
  }

  rowAt(point: Point): Row | undefined {
    return contains(this.#body, point) ? this.#visible[point.y - this.#body.y] : undefined;
  }

  draw(grid: Grid, area: Rect, theme: Theme, { all, shown, selected }: Roster, now: number): void {
    const body = { ...area, y: area.y + 1, rows: Math.max(1, area.rows - 1) };
    const index = selected ? shown.indexOf(selected) : 0;
    this.#body = body;
    this.#first = clamp(clamp(this.#first, index - body.rows + 1, index), 0, shown.length - body.rows);
    this.#visible = shown.slice(this.#first, this.#first + body.rows);
    const fitted = fitColumns(all, area.cols - 3, now);
    const drawLine = (y: number, surface: Surface, cell: (column: Column) => Span[]): void => {
      let x = area.x + 2;
      for (const { column, cols } of fitted) {
        const spans = cell(column);
        const indent = column.right ? Math.max(0, cols - spansWidth(spans)) : 0;
        drawSpans(grid, { x: x + indent, y, cols: cols - indent }, surface, spans);
        x += cols + COLUMN_GAP;
      }
    };
    drawLine(area.y, theme.page, ({ title }) => [[title, "muted"]]);
    if (shown.length === 0) grid.text(area.x + 4, body.y, "Nothing matches", theme.page.muted);
    for (const [offset, row] of this.#visible.entries()) {
      const y = body.y + offset;
      const surface = row === selected ? theme.chosen : theme.page;
      grid.fill({ ...body, y, rows: 1 }, surface.text);
      if (row === selected) grid.text(area.x, y, "›", surface.accent);
      drawLine(y, surface, ({ cell }) => cell(row, now));
    }
    if (shown.length > body.rows) {
      const track = { ...body, x: body.x + body.cols - 1, cols: 1 };
      grid.fill(thumb(track, this.#first, shown.length), theme.page.muted, "┃");
    }
  }
}
