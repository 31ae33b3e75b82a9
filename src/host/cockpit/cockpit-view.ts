import { clamp, contains, type Rect } from "../../shared/compositor/geometry.ts";
import type { Grid } from "../../shared/compositor/grid.ts";
import { textWidth, truncate, wrap } from "../../shared/compositor/measure.ts";
import type { Theme } from "../../shared/compositor/theme.ts";
import type { Hint } from "../../shared/compositor/widgets/hints.ts";
import { pressed, rowsMoved } from "../../shared/compositor/widgets/widget.ts";
import type { InputEvent } from "../../shared/input/events.ts";
import type { View } from "../terminal/screen.ts";
import type { LaunchLog, StageRecord } from "./launch-log.ts";

export interface CockpitOptions {
  title: string;
  log: LaunchLog;
  cancel(): void;
  /** Under `--debug`: the chip's text, and what a click on it does. */
  debug?: { label: string; open(): void } | undefined;
}

export const SPIN_MS = 80;
const SPINNER = "⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏";
const METER_COLS = 16;
const MOST_COLS = 100;
const LEAST_OUTPUT_ROWS = 4;

/** The stages of a launch with their progress, what they had to say, and the end of the build's output. */
export class CockpitView implements View {
  #chip: Rect | undefined;
  /** Lines of output below the view; 0 follows new ones. */
  #back = 0;
  #outputRows = 1;

  constructor(private readonly options: CockpitOptions) {
    options.log.printed.on(() => {
      if (this.#back > 0) this.#back++;
    });
  }

  hints(): Hint[] {
    const { log, debug } = this.options;
    const hints: Hint[] = log.output.length > this.#outputRows ? [["↑↓", "scroll"]] : [];
    if (debug) hints.push(["d", "debug info"]);
    return [...hints, log.signal.aborted ? ["Cancelling:", "removing what was made"] : ["Ctrl+C", "cancel"]];
  }

  input(event: InputEvent): void {
    const { cancel, debug } = this.options;
    if (event.kind === "key" && pressed(event, "C-c")) cancel();
    else if (event.kind === "key" && pressed(event, "d")) debug?.open();
    else if (event.kind === "mouse" && event.action === "press" && this.#chip && contains(this.#chip, event))
      debug?.open();
    else if (event.kind === "key" || event.kind === "mouse") this.#back -= rowsMoved(event, this.#outputRows);
  }

  draw(grid: Grid, area: Rect, theme: Theme): undefined {
    const { log } = this.options;
    const cols = area.cols - 4;
    this.#drawTitle(grid, area, theme);
    const remarks = log.remarks.flatMap(({ text, warning }) =>
      wrap(text, Math.min(cols, MOST_COLS)).map((line) => ({
        line,
        style: warning ? theme.page.warning : theme.page.text,
      })),
    );
    // On a small screen, finished stages give way first, then early remarks.
    const room = Math.max(1, area.rows - 3 - (log.output.length > 0 ? LEAST_OUTPUT_ROWS + 1 : 0));
    const stages =
      log.stages.length + remarks.length < room ? log.stages : log.stages.filter(({ state }) => state !== "done");
    const nameCols = Math.max(...log.stages.map(({ name }) => textWidth(name)));
    let y = 2;
    for (const stage of stages.slice(-room))
      drawStage(grid, { x: 2, y: y++, cols: Math.min(cols, MOST_COLS), rows: 1 }, theme, stage, nameCols);
    if (remarks.length > 0) y++;
    for (const { line, style } of remarks.slice(Math.max(0, remarks.length - (room + 3 - y))))
      grid.text(2, y++, line, style);
    if (log.output.length > 0) this.#drawOutput(grid, { x: 2, y: y + 1, cols, rows: area.rows - y - 1 }, theme);
  }

  #drawTitle(grid: Grid, area: Rect, theme: Theme): void {
    const { title, debug } = this.options;
    const chip = debug ? ` ${debug.label} ` : "";
    const chipAt = area.cols - textWidth(chip);
    grid.fill({ ...area, rows: 1 }, theme.panel.text);
    const x = grid.text(1, 0, "jackin❯", theme.panel.accent) + 2;
    grid.text(x, 0, truncate(title, chipAt - x - 1), theme.panel.strong);
    grid.text(chipAt, 0, chip, theme.solid.warning);
    this.#chip = { x: chipAt, y: 0, cols: textWidth(chip), rows: 1 };
  }

  #drawOutput(grid: Grid, { x, y, cols, rows }: Rect, { page }: Theme): void {
    const { output } = this.options.log;
    if (rows < 2) return;
    this.#outputRows = rows - 1;
    this.#back = clamp(this.#back, 0, output.length - this.#outputRows);
    grid.fill({ x, y, cols, rows: 1 }, page.line, "─");
    grid.text(x + 1, y, this.#back > 0 ? ` output, ${this.#back} more below ` : " output ", page.muted);
    const end = output.length - this.#back;
    for (const [row, line] of output.slice(Math.max(0, end - this.#outputRows), end).entries()) {
      grid.text(x, y + 1 + row, truncate(line, cols), page.muted);
    }
  }
}

function drawStage(grid: Grid, row: Rect, { page }: Theme, stage: StageRecord, nameCols: number): void {
  const { y } = row;
  const ms = (stage.endedAt ?? performance.now()) - stage.startedAt;
  const running = stage.state === "running";
  if (running) grid.text(row.x, y, SPINNER.charAt(Math.floor(ms / SPIN_MS) % SPINNER.length), page.accent);
  else grid.text(row.x, y, stage.state === "done" ? "✓" : "✗", stage.state === "done" ? page.good : page.danger);
  grid.text(row.x + 2, y, stage.name, running ? page.strong : page.text);
  const time = ms < 500 ? "" : `${(ms / 1000).toFixed(ms < 10_000 ? 1 : 0)} s`;
  const end = row.x + row.cols - time.length;
  grid.text(end, y, time, page.muted);
  let x = row.x + nameCols + 4;
  if (running && stage.fraction !== undefined && end - x > METER_COLS) {
    const filled = Math.round(clamp(stage.fraction, 0, 1) * METER_COLS);
    x = grid.text(x, y, "━".repeat(filled), page.accent);
    x = grid.text(x, y, "━".repeat(METER_COLS - filled), page.line) + 2;
  }
  grid.text(x, y, truncate(stage.detail, end - x - 1), page.muted);
}
