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
const TALLY_COLS = 9;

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
  /** "3/17", from the newest; empty until all are counted. */
  #tally = "";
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
    const cols = Math.min(FIELD_COLS, row.cols - 14);
    const rest = { ...row, x: row.x + cols + 3, cols: row.cols - cols - 3 };
    grid.text(row.x, row.y, "/", panel.accent);
    const used = Math.max(TALLY_COLS, this.#tally.length + 2);
    if (this.#missing) grid.text(rest.x, rest.y, "No match", panel.danger, rest.cols);
    else {
      grid.text(rest.x, rest.y, this.#tally, panel.accent, rest.cols);
      if (rest.cols > used) drawHints(grid, { ...rest, x: rest.x + used, cols: rest.cols - used }, panel, this.hints());
    }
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
    this.#stop?.();
    this.#missing = false;
    this.#tally = "";
    if (this.#field.value === "") return;
    const first = pane.firstLine;
    const total = pane.screenLine + pane.rows - first;
    const start = Math.max(0, from.line - first);
    let found: Range | undefined;
    // The first row comes up twice: for the matches beyond `from`, and at the very end for the others.
    const visit = (step: number): boolean => {
      const matches = this.#query
        .matchesIn(pane, first + ((start + direction * step + total) % total))
        .filter((match) => step > 0 || compare(match.start, from) * direction > 0);
      found = direction === 1 ? matches[0] : matches.at(-1);
      return found === undefined;
    };
    this.#inSlices(total + 1, visit, () => this.#show(found));
  }

  #count(found: Range): void {
    const { pane } = this;
    const first = pane.firstLine;
    let [all, place] = [0, 0];
    const visit = (step: number): boolean => {
      for (const { start } of this.#query.matchesIn(pane, first + step)) {
        all++;
        if (compare(start, found.start) >= 0) place++;
      }
      return true;
    };
    this.#inSlices(pane.screenLine + pane.rows - first, visit, () => {
      this.#tally = `${place}/${all}`;
      this.ui.display.invalidate();
    });
  }

  /** Takes steps until `visit` gives false. */
  #inSlices(steps: number, visit: (step: number) => boolean, done: () => void, from = 0): void {
    const { clock } = this.ui;
    const deadline = clock.now() + SLICE_MS;
    for (let step = from; step < steps && visit(step); step++) {
      if (step % 64 < 63 || clock.now() <= deadline) continue;
      this.#stop = clock.after(0, () => this.#inSlices(steps, visit, done, step + 1));
      return;
    }
    done();
  }

  #show(match: Range | undefined): void {
    this.#found = match;
    this.#missing = match === undefined;
    const { top } = this.#viewport;
    if (match && (match.start.line < top || match.end.line >= top + this.pane.rows)) {
      this.#viewport.scrollTo(match.start.line - (this.pane.rows >> 1));
    }
    this.ui.display.invalidate();
    if (match) this.#count(match);
  }
}
