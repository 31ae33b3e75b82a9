import type { KeyEvent, MouseEvent } from "../../input/events.ts";
import { chord, keyName } from "../../input/keys.ts";
import { BOLD, UNDERLINE } from "../cell.ts";
import { clamp, contains, type Point, type Rect } from "../geometry.ts";
import type { Grid } from "../grid.ts";
import { textWidth, wrap } from "../measure.ts";
import type { Theme, Tone } from "../theme.ts";
import { BOX_MARGIN, centre, DIALOG_COLS, drawBox, drawScrollMark } from "./box.ts";
import type { Hint } from "./hints.ts";
import { type Drawn, type Outcome, pressed, rowsMoved, type Widget } from "./widget.ts";

export interface InfoRow {
  /** Without a label, the value takes the whole width. */
  readonly label?: string | undefined;
  readonly value: string;
  readonly tone?: Tone | "strong" | undefined;
  /** The pointer is over the row. */
  readonly hovered?: (() => void) | undefined;
  /** What a click on the row does, and the keys that do the same. The dialog stays open. */
  readonly action?: { keys?: readonly string[]; hint?: string; run(): void } | undefined;
}

export interface InfoOptions {
  title: string;
  /** A function is asked again at every draw, so that the rows can change while the dialog is open. */
  rows: readonly InfoRow[] | (() => readonly InfoRow[]);
  /** The border's colour. */
  tone?: Tone | undefined;
  dismissed?: (() => void) | undefined;
}

interface Line {
  readonly row: number;
  readonly label: string;
  readonly text: string;
  readonly indent: number;
}

const MOST_COLS = 86;
/** The share of the width that labels may take. A longer label, or a value that would be cut, gets a row of its own. */
const LABEL_SHARE = 0.4;

function layOut(rows: readonly InfoRow[], widestLabel: number, cols: number): Line[] {
  const labelCols = Math.min(widestLabel, Math.ceil(cols * LABEL_SHARE));
  return rows.flatMap(({ label, value }, row) => {
    const cut = value.split(" ").some((word) => textWidth(word) > cols - labelCols);
    const below = label !== undefined && (textWidth(label) >= labelCols || cut);
    const indent = label === undefined ? 0 : below ? 2 : labelCols;
    const texts = [...(below ? [""] : []), ...wrap(value, cols - indent)];
    return texts.map((text, index) => ({ row, label: index === 0 ? (label ?? "") : "", text, indent }));
  });
}

/** Labelled values and paragraphs, which wrap and scroll. */
export class Info implements Widget {
  readonly dismissed: (() => void) | undefined;
  #lines: Line[] = [];
  #view: Rect = { x: 0, y: 0, cols: 0, rows: 1 };
  #first = 0;
  #hovered: number | undefined;

  constructor(private readonly options: InfoOptions) {
    this.dismissed = options.dismissed;
  }

  get #rows(): readonly InfoRow[] {
    const { rows } = this.options;
    return typeof rows === "function" ? rows() : rows;
  }

  hints(): Hint[] {
    const hints = this.#rows.flatMap(({ action }): Hint[] =>
      action?.keys?.[0] && action.hint ? [[keyName(chord(action.keys[0])), action.hint]] : [],
    );
    if (this.#lines.length > this.#view.rows) hints.push(["↑↓", "scroll"]);
    return [...hints, ["Esc", "close"]];
  }

  draw(grid: Grid, area: Rect, { page }: Theme): Drawn {
    const rows = this.#rows;
    const labelCols = rows.reduce((most, { label }) => Math.max(most, textWidth(label ?? "") + 2), 0);
    const widest = rows.reduce(
      (most, { label, value }) => Math.max(most, label === undefined ? 0 : labelCols + textWidth(value)),
      0,
    );
    const prose = rows.some(({ label, value }) => label === undefined && value.length > DIALOG_COLS - BOX_MARGIN);
    const cols = Math.min(area.cols, clamp(widest + BOX_MARGIN, prose ? 68 : DIALOG_COLS, MOST_COLS));
    this.#lines = layOut(rows, labelCols, cols - BOX_MARGIN);
    const padding = this.#lines.length + 4 <= area.rows ? 1 : 0;
    const rect = centre(area, { cols, rows: this.#lines.length + 2 * padding });
    const inside = drawBox(grid, rect, page, this.options.title, this.options.tone);
    const view = { ...inside, y: inside.y + padding, rows: inside.rows - 2 * padding };
    this.#view = view;
    this.#scroll(0);
    for (const [index, line] of this.#lines.slice(this.#first, this.#first + view.rows).entries()) {
      const { action, tone } = rows[line.row] as InfoRow;
      const style = page[tone ?? (action ? "accent" : "text")];
      const emphasis = action ? BOLD | (this.#hovered === line.row ? UNDERLINE : 0) : 0;
      grid.text(view.x, view.y + index, line.label, page.muted, view.cols);
      grid.text(view.x + line.indent, view.y + index, line.text, { ...style, fg: style.fg | emphasis }, view.cols);
    }
    drawScrollMark(grid, view, page, this.#first, this.#lines.length);
    return { rect };
  }

  key(event: KeyEvent): Outcome {
    const action = this.#rows.find((row) => pressed(event, ...(row.action?.keys ?? [])))?.action;
    if (action) action.run();
    else if (pressed(event, "q", "enter")) return "cancel";
    else this.#scroll(pressed(event, "j") ? 1 : pressed(event, "k") ? -1 : rowsMoved(event, this.#view.rows));
    return undefined;
  }

  mouse(event: MouseEvent): Outcome {
    this.#scroll(rowsMoved(event, 0));
    this.#hovered = this.#rowAt(event);
    this.#rows[this.#hovered ?? -1]?.hovered?.();
    if (event.action === "press") this.#rows[this.#hovered ?? -1]?.action?.run();
    return undefined;
  }

  isClickable(point: Point): boolean {
    return this.#rows[this.#rowAt(point) ?? -1]?.action !== undefined;
  }

  #rowAt(point: Point): number | undefined {
    return contains(this.#view, point) ? this.#lines[this.#first + point.y - this.#view.y]?.row : undefined;
  }

  #scroll(by: number): void {
    this.#first = clamp(this.#first + by, 0, this.#lines.length - this.#view.rows);
  }
}
