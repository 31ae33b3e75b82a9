import type { Cancel } from "../../../shared/clock.ts";
import type { Point, Rect } from "../../../shared/compositor/geometry.ts";
import type { Grid } from "../../../shared/compositor/grid.ts";
import type { Theme } from "../../../shared/compositor/theme.ts";
import { Field } from "../../../shared/compositor/widgets/field.ts";
import { drawHints, type Hint } from "../../../shared/compositor/widgets/hints.ts";
import { pressed, rowsMoved } from "../../../shared/compositor/widgets/widget.ts";
import type { KeyEvent } from "../../../shared/input/events.ts";
import type { Pane } from "../../panes/pane.ts";
import { highlight, type Placed } from "../chrome/highlight.ts";
import type { Parts } from "../parts.ts";
import { compare, type Position, type Range } from "../text/lines.ts";
import { Query } from "../text/matches.ts";
import type { Viewport } from "../viewport.ts";
import type { Mode } from "./mode.ts";
import { scrollMode } from "./navigation.ts";

/** A search gives the event loop back this often, so that a long history delays no key. */
const SLICE_MS = 4;
const FIELD_COLS = 30;

/** Finds text in a pane as it is typed, from the bottom of the view upwards and round again. */
export class SearchMode implements Mode {
  readonly name = "search";
  readonly #field = new Field({ placeholder: "Search", limit: 200 });
  readonly #viewport: Viewport;
  #query = new Query("");
  #epoch: number;
  #origin: Position;
  #found: Range | undefined;
  #missing = false;
  #stop: Cancel | undefined;

  constructor(
    private readonly ui: Parts,
    readonly pane: Pane,
  ) {
    this.#viewport = ui.viewport(pane);
    this.#epoch = pane.epoch;
    this.#origin = this.#endOfView();
  }

  hints(): Hint[] {
    return [
      ["↑", "older"],
      ["↓", "newer"],
      ["Esc", "done"],
    ];
  }

  key(event: KeyEvent): "stay" | "leave" {
    const before = this.#field.value;
    this.#checkEpoch();
    if (pressed(event, "escape", "C-c")) {
      if (this.#viewport.scrolledTo !== undefined) this.ui.modes.set(scrollMode(this.ui, this.pane));
      return "leave";
    }
    if (pressed(event, "enter", "up", "C-p", "C-r")) this.#seek(this.#found?.start ?? this.#origin, -1);
    else if (pressed(event, "S-enter", "down", "C-n", "C-s")) this.#seek(this.#found?.start ?? this.#origin, 1);
    else if (!this.#field.key(event)) this.#viewport.scrollBy(rowsMoved(event, this.pane.rows - 1));
    if (this.#field.value !== before) this.#restart();
    return "stay";
  }

  paste(text: string): void {
    this.#field.insert(text);
    this.#restart();
  }

  ended(): void {
    this.#stop?.();
  }

  draw(grid: Grid, placed: Placed, theme: Theme): void {
    this.#checkEpoch();
    for (let line = placed.top; line < placed.top + placed.rect.rows; line++) {
      for (const match of this.#query.matchesIn(this.pane, line)) highlight(grid, placed, match, theme.match);
    }
    if (this.#found) highlight(grid, placed, this.#found, theme.solid.warning);
  }

  drawBar(grid: Grid, row: Rect, { panel }: Theme): Point {
    const cols = Math.min(FIELD_COLS, row.cols - 12);
    const rest = { ...row, x: row.x + cols + 3, cols: row.cols - cols - 3 };
    grid.text(row.x, row.y, "/", panel.accent);
    if (this.#missing) grid.text(rest.x, rest.y, "No match", panel.danger, rest.cols);
    else drawHints(grid, rest, panel, this.hints());
    return this.#field.draw(grid, { ...row, x: row.x + 2, cols }, panel);
  }

  #endOfView(): Position {
    return { line: this.#viewport.top + this.pane.rows - 1, column: Number.POSITIVE_INFINITY };
  }

  #checkEpoch(): void {
    if (this.#epoch === this.pane.epoch) return;
    this.#epoch = this.pane.epoch;
    this.#origin = this.#endOfView();
    this.#found = undefined;
  }

  #restart(): void {
    this.#query = new Query(this.#field.value);
    this.#found = undefined;
    this.#seek(this.#origin, -1);
  }

  #seek(from: Position, direction: 1 | -1): void {
    const { pane } = this;
    const { clock } = this.ui;
    this.#stop?.();
    this.#missing = false;
    if (this.#field.value === "") return;
    const first = pane.firstLine;
    const total = pane.screenLine + pane.rows - first;
    const start = Math.max(0, from.line - first);
    let step = 0;
    const scan = (): void => {
      const deadline = clock.now() + SLICE_MS;
      // The first row comes up twice: for the matches beyond `from`, and at the very end for the others.
      for (; step <= total; step++) {
        const matches = this.#query
          .matchesIn(pane, first + ((start + direction * step + total) % total))
          .filter((match) => step > 0 || compare(match.start, from) * direction > 0);
        const match = direction === 1 ? matches[0] : matches.at(-1);
        if (match) {
          this.#show(match);
          return;
        }
        if (step % 64 === 63 && clock.now() > deadline) {
          step++;
          this.#stop = clock.after(0, scan);
          return;
        }
      }
      this.#show(undefined);
    };
    scan();
  }

  #show(match: Range | undefined): void {
    this.#found = match;
    this.#missing = match === undefined;
    const { top } = this.#viewport;
    if (match && (match.start.line < top || match.end.line >= top + this.pane.rows)) {
      this.#viewport.scrollTo(match.start.line - (this.pane.rows >> 1));
    }
    this.ui.display.invalidate();
  }
}
