import type { KeyEvent, MouseEvent } from "../../input/events.ts";
import { contains, type Point, type Rect } from "../geometry.ts";
import type { Grid } from "../grid.ts";
import { wrap } from "../measure.ts";
import type { Theme } from "../theme.ts";
import { BOX_MARGIN, centre, DIALOG_COLS, drawBox } from "./box.ts";
import type { Hint } from "./hints.ts";
import { type Drawn, type Outcome, pressed, type Widget } from "./widget.ts";

export interface ConfirmOptions {
  title: string;
  detail?: string | undefined;
  /** Whether Yes is highlighted first. */
  initial?: boolean | undefined;
  /** Yes destroys something. */
  danger?: boolean | undefined;
  yes(): void;
  /** No, Esc or a click outside. */
  dismissed?: (() => void) | undefined;
}

const BUTTON_COLS = 9;

export class Confirm implements Widget {
  readonly dismissed: (() => void) | undefined;
  #yes: boolean;
  #buttons: { yes: boolean; rect: Rect }[] = [];

  constructor(private readonly options: ConfirmOptions) {
    this.dismissed = options.dismissed;
    this.#yes = options.initial ?? false;
  }

  hints(): Hint[] {
    return [
      ["y", "yes"],
      ["n", "no"],
      ["←→", "move"],
      ["Enter", "choose"],
      ["Esc", "back"],
    ];
  }

  draw(grid: Grid, area: Rect, theme: Theme): Drawn {
    const { title, detail, danger } = this.options;
    const lines = detail ? ["", ...wrap(detail, Math.min(DIALOG_COLS, area.cols) - BOX_MARGIN)] : [];
    const rect = centre(area, { cols: DIALOG_COLS, rows: lines.length + 3 });
    const inside = drawBox(grid, rect, theme.page, title);
    const y = inside.y + Math.max(0, inside.rows - 2);
    for (const [row, line] of lines.slice(0, y - inside.y).entries()) {
      grid.text(inside.x, inside.y + row, line, theme.page.text, inside.cols);
    }
    const middle = inside.x + (inside.cols >> 1);
    this.#buttons = [true, false].map((yes) => {
      const button = { x: yes ? middle - BUTTON_COLS - 1 : middle + 1, y, cols: BUTTON_COLS, rows: 1 };
      const chosen = yes === this.#yes;
      const style = chosen ? theme.solid[yes && danger ? "danger" : "accent"] : theme.raised.text;
      grid.fill(button, style);
      grid.text(button.x + 1, y, `${chosen ? "›" : " "} ${yes ? "Yes" : "No"}`, style);
      return { yes, rect: button };
    });
    return { rect };
  }

  key(event: KeyEvent): Outcome {
    if (pressed(event, "y", "Y")) return this.#answer(true);
    if (pressed(event, "n", "N")) return this.#answer(false);
    if (pressed(event, "enter")) return this.#answer(this.#yes);
    if (pressed(event, "tab", "S-tab", "left", "right", "h", "l")) this.#yes = !this.#yes;
    return undefined;
  }

  mouse(event: MouseEvent): Outcome {
    const button = this.#buttons.find(({ rect }) => contains(rect, event));
    // Hovering leaves the highlight alone, so that a resting pointer never turns Enter into Yes.
    return button && event.action === "press" ? this.#answer(button.yes) : undefined;
  }

  isClickable(point: Point): boolean {
    return this.#buttons.some(({ rect }) => contains(rect, point));
  }

  #answer(yes: boolean): Outcome {
    if (yes) this.options.yes();
    return yes ? "done" : "cancel";
  }
}
