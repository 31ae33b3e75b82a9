import type { KeyEvent, MouseEvent } from "../../input/events.ts";
import { type Chord, chord, matchesKey } from "../../input/keys.ts";
import type { Point, Rect } from "../geometry.ts";
import type { Grid } from "../grid.ts";
import type { Theme } from "../theme.ts";
import type { Hint } from "./hints.ts";

/** `done`: the operator chose something. `cancel`: they declined. Nothing: the widget stays open. */
export type Outcome = "done" | "cancel" | undefined;

export interface Drawn {
  /** A click outside it dismisses the widget. */
  readonly rect: Rect;
  readonly cursor?: Point | undefined;
}

/** Something modal that draws itself in an area. Show it through a `DialogStack`. */
export interface Widget {
  draw(grid: Grid, area: Rect, theme: Theme): Drawn;
  hints(): Hint[];
  key(event: KeyEvent): Outcome;
  paste?(text: string): void;
  /** Moves, left presses and the wheel. */
  mouse?(event: MouseEvent): Outcome;
  isClickable?(point: Point): boolean;
  /** It was closed without an answer. A widget that has this stays open when one that it opened is declined. */
  readonly dismissed?: (() => void) | undefined;
}

const chords = new Map<string, Chord>();

/** Whether the event presses one of these keys, named as in `C-a` or `pageup`. */
export function pressed(event: KeyEvent, ...names: string[]): boolean {
  return names.some((name) => matchesKey(event, chords.getOrInsertComputed(name, chord)));
}

/** How many rows a key or the wheel moves in a view of `page` rows; 0 if it is not for that. */
export function rowsMoved(event: KeyEvent | MouseEvent, page: number): number {
  if (event.kind === "mouse") {
    return event.action !== "wheel" ? 0 : event.direction === "up" ? -3 : event.direction === "down" ? 3 : 0;
  }
  if (pressed(event, "up", "C-p")) return -1;
  if (pressed(event, "down", "C-n")) return 1;
  if (pressed(event, "pageup")) return -page;
  return pressed(event, "pagedown") ? page : 0;
}
