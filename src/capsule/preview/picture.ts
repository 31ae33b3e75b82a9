import { COLOUR, showsOnBlank, WORDS } from "../../shared/compositor/cell.ts";
import { Grid } from "../../shared/compositor/grid.ts";
import { type Picture, PREVIEW_LIMIT, type Run } from "../../shared/protocol/messages/preview.ts";
import type { PaneScreen } from "../panes/pane.ts";

function runsOf(grid: Grid, y: number): Run[] {
  const runs: Run[] = [];
  let open: Run | undefined;
  for (let x = 0; x < grid.cols; x++) {
    const at = (y * grid.cols + x) * WORDS;
    const [fg, bg] = [grid.cells[at + 1] as number, grid.cells[at + 2] as number];
    const text = grid.textAt(x, y).slice(0, PREVIEW_LIMIT.runText);
    if (text === " " && !(bg & COLOUR) && !showsOnBlank(fg, bg)) {
      open = undefined;
    } else if (open?.[2] === fg && open[3] === bg && open[1].length < PREVIEW_LIMIT.runText) {
      open[1] += text;
    } else if (text) {
      open = [x, text, fg, bg];
      runs.push(open);
    }
  }
  return runs;
}

/** What a pane shows now, at its own size. */
export function pictureOf(pane: PaneScreen): Picture {
  const grid = new Grid(Math.min(pane.cols, PREVIEW_LIMIT.cols), pane.rows);
  pane.paint(grid, { x: 0, y: 0, cols: grid.cols, rows: grid.rows, all: true });
  const { cursor, modes } = pane;
  const lines = Array.from({ length: grid.rows }, (_, y) => runsOf(grid, y));
  const end = 1 + lines.findLastIndex((runs, y) => runs.length > 0 || (cursor.visible && y === cursor.y));
  const start = Math.max(0, end - PREVIEW_LIMIT.rows);
  return {
    lines: lines.slice(start, end),
    cursor: cursor.visible && cursor.y >= start ? { x: Math.min(cursor.x, grid.cols - 1), y: cursor.y - start } : null,
    keys: {
      kittyFlags: modes.kittyFlags & 31,
      modifyOtherKeys: modes.modifyOtherKeys,
      applicationCursor: modes.applicationCursor,
    },
  };
}
