import type { Grid } from "../../shared/compositor/grid.ts";
import type { InputModes } from "../../shared/input/events.ts";
import type { Listenable } from "../../shared/signal.ts";

export interface PaneExit {
  /** As a shell reports it: 128 + the number of a fatal signal. */
  code: number;
  /** Such as `SIGSEGV`. */
  signal: string | undefined;
  /** The pane was closed through `kill`, so this is no failure. */
  killed: boolean;
}

export interface PaneCursor {
  /** Zero-based, on the live screen. */
  x: number;
  y: number;
  visible: boolean;
  /** The DECSCUSR number, 0 to 6; 0 is the terminal's default. */
  shape: number;
}

/** One row of history or screen. */
export interface PaneLine {
  /** A grapheme per column: `" "` where blank, `""` for the right half of a wide one. */
  cells: string[];
  /** It continues the row above. */
  wrapped: boolean;
}

/** What a program says about itself in-band. Text is cleaned. */
export type PaneReport =
  /** OSC 7501. With `task`, it is about one of the program's tasks. */
  | {
      type: "state";
      state: string;
      task: string | undefined;
      app: string | undefined;
      kind: string | undefined;
      message: string | undefined;
    }
  /** OSC 133. */
  | { type: "prompt"; mark: "A" | "B" | "C" | "D"; exitCode: number | undefined }
  /** OSC 9;4: state 0 is cleared, 1 a percentage, 2 error, 3 indeterminate, 4 paused. */
  | { type: "progress"; state: number; percent: number | undefined };

/** OSC 9, 99 or 777, cleaned. */
export interface PaneNotification {
  title: string | undefined;
  body: string;
}

/** Where `paint` draws, in the grid's cells. Cells that the pane doesn't cover are blanked. */
export interface PaneView {
  x: number;
  y: number;
  cols: number;
  rows: number;
  /** The line to show first; the live screen if absent. */
  top?: number | undefined;
  /** Paint every row, because the grid no longer holds the last paint. A moved or scrolled view implies it. */
  all?: boolean | undefined;
}

/**
 * What a pane shows. Rows are addressed by line numbers that stay with their content while output scrolls:
 * history is `firstLine` up to `screenLine`, and the screen is the `rows` lines from `screenLine`.
 */
export interface PaneScreen {
  readonly cols: number;
  readonly rows: number;
  readonly cursor: PaneCursor;
  readonly modes: InputModes;
  /** The alternate screen has no history. */
  readonly alternate: boolean;
  readonly firstLine: number;
  readonly screenLine: number;
  /** Changes when line numbers lose their meaning: on a reflow, a reset or a switch of screens. */
  readonly epoch: number;
  /** The program's title, cleaned; empty if none. */
  readonly title: string;
  /** The folder that the program announced through OSC 7. */
  readonly directory: string | undefined;
  /** Draws the rows that changed since the last paint. While synchronized output is open, it shows the last finished frame. */
  paint(grid: Grid, view: PaneView): void;
  line(number: number): PaneLine | undefined;
  /** The row's text without trailing blanks. Much cheaper than `line`, for search. */
  lineText(number: number): string;
  isWrapped(number: number): boolean;
  /** The checked OSC 8 target of a cell. */
  linkAt(number: number, column: number): string | undefined;
  /** Wrapped rows are joined and trailing blank rows dropped. `from` is a line in the history to begin at. */
  text(options?: { history?: boolean; from?: number | undefined }): string;

  /** There is something new to paint. */
  readonly changed: Listenable;
  readonly bell: Listenable;
  readonly notified: Listenable<PaneNotification>;
  /** The program asks, through OSC 52, to copy this text. The listener decides. */
  readonly copied: Listenable<string>;
  /** `title` or `directory` changed. */
  readonly retitled: Listenable;
  readonly reported: Listenable<PaneReport>;
}

export interface ForegroundProcess {
  pid: number;
  /** The kernel's name for it, such as `vim`. */
  name: string;
  argv: string[];
}

/** A program on a PTY, and its screen. The screen stays readable after the exit. */
export interface Pane extends PaneScreen {
  /** Counts from 1. */
  readonly id: number;
  readonly kind: "agent" | "shell" | "command";
  /** The agent's slug. */
  readonly agent: string | undefined;
  /** `Claude`, `Shell`, or a command's name. */
  readonly label: string;
  readonly codename: string | undefined;
  readonly pid: number;
  /** Set once the program has ended and all its output is on the screen. */
  readonly exit: PaneExit | undefined;
  readonly exited: Listenable<PaneExit>;

  /** Queues input in order. False means that much is queued: hold further bulk input until `drained()`. */
  write(input: Uint8Array | string): boolean;
  /** Resolves when the queue is written, or can never be. */
  drained(): Promise<void>;
  /** Call it as often as you like: bursts are merged, and an unchanged or unusable size does nothing. */
  resize(cols: number, rows: number): void;
  /** Sends a focus report on a change, if the program asked for them. */
  setFocused(focused: boolean): void;
  /** Clear pane: empties the history, and has the program redraw. */
  clear(): void;
  /** Hangs up, and kills what is still there a moment later. `exited` follows. */
  kill(): void;
  foreground(): ForegroundProcess | undefined;
  /** The foreground process's working directory, else `directory`, else where the pane started. */
  cwd(): string;
}
