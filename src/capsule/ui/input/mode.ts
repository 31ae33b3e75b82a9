import type { Point, Rect } from "../../../shared/compositor/geometry.ts";
import type { Grid } from "../../../shared/compositor/grid.ts";
import type { Theme } from "../../../shared/compositor/theme.ts";
import type { Hint } from "../../../shared/compositor/widgets/hints.ts";
import type { KeyEvent } from "../../../shared/input/events.ts";
import type { Pane } from "../../panes/pane.ts";
import type { Placed } from "../chrome/highlight.ts";

/** A state in which keys mean something else, while the panes stay in view. A click or a dialog ends it. */
export interface Mode {
  /** Shown in the menu's place. */
  readonly name: string;
  /** The mode ends when this pane loses the focus. */
  readonly pane?: Pane | undefined;
  hints(): Hint[];
  /** `stay` and `leave` take the key. `pass` ends the mode and lets the key go to the pane. */
  key(event: KeyEvent): "stay" | "leave" | "pass";
  /** Without this, a paste ends the mode and goes to the pane. */
  paste?(text: string): void;
  /** Draws over the focused pane. */
  draw?(grid: Grid, placed: Placed, theme: Theme): void;
  /** Draws the bottom row's left side in place of the hints, and returns the cursor. */
  drawBar?(grid: Grid, row: Rect, theme: Theme): Point;
  ended?(): void;
}

export class Modes {
  #current: Mode | undefined;

  constructor(private readonly changed: () => void) {}

  get current(): Mode | undefined {
    return this.#current;
  }

  set(mode: Mode | undefined): void {
    const before = this.#current;
    if (mode === before) return;
    this.#current = mode;
    before?.ended?.();
    this.changed();
  }
}
