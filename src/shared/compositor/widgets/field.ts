import type { KeyEvent } from "../../input/events.ts";
import type { Point, Rect } from "../geometry.ts";
import type { Grid } from "../grid.ts";
import { graphemes, graphemeWidth, textWidth } from "../measure.ts";
import type { Surface } from "../theme.ts";
import { pressed } from "./widget.ts";

export interface FieldOptions {
  initial?: string | undefined;
  placeholder?: string | undefined;
  /** In graphemes. */
  limit?: number | undefined;
  /** Show dots in place of the text. */
  secret?: boolean | undefined;
}

/** One line of editable text, with the usual readline keys. */
export class Field {
  #parts: string[] = [];
  #caret = 0;

  constructor(private readonly options: FieldOptions = {}) {
    this.insert(options.initial ?? "");
  }

  get value(): string {
    return this.#parts.join("");
  }

  insert(text: string): void {
    const { limit = 4096 } = this.options;
    const typed = text.replace(/^[\r\n]+|[\r\n]+$/g, "").replace(/[\t\r\n]+/g, " ");
    const after = this.#parts.slice(this.#caret);
    // Split again, since a mark or a joiner that is typed alone belongs to the grapheme before it.
    const before = graphemes(this.#parts.slice(0, this.#caret).join("") + typed)
      .filter((part) => graphemeWidth(part) > 0)
      .slice(0, limit - after.length);
    this.#parts = [...before, ...after];
    this.#caret = before.length;
  }

  /** Whether the key was one for editing. */
  key(event: KeyEvent): boolean {
    const caret = this.#caret;
    const end = this.#parts.length;
    if (event.text) this.insert(event.text);
    else if (pressed(event, "left", "C-b")) this.#caret = Math.max(0, caret - 1);
    else if (pressed(event, "right", "C-f")) this.#caret = Math.min(end, caret + 1);
    else if (pressed(event, "home", "C-a")) this.#caret = 0;
    else if (pressed(event, "end", "C-e")) this.#caret = end;
    else if (pressed(event, "backspace", "S-backspace", "C-h")) this.#cut(Math.max(0, caret - 1), caret);
    else if (pressed(event, "delete", "C-d")) this.#cut(caret, caret + 1);
    else if (pressed(event, "C-u")) this.#cut(0, caret);
    else if (pressed(event, "C-k")) this.#cut(caret, end);
    else if (pressed(event, "C-w", "M-backspace", "C-backspace")) this.#cut(this.#wordStart(), caret);
    else return false;
    return true;
  }

  /** Draws in one row, scrolled so that the caret shows. Returns where the cursor goes. */
  draw(grid: Grid, row: Rect, surface: Surface): Point {
    const parts = this.options.secret ? this.#parts.map(() => "•") : this.#parts;
    let first = this.#caret;
    let used = 0;
    while (first > 0 && used + textWidth(parts[first - 1] as string) < row.cols)
      used += textWidth(parts[--first] as string);
    if (parts.length === 0) grid.text(row.x, row.y, this.options.placeholder ?? "", surface.muted, row.cols);
    grid.text(row.x, row.y, parts.slice(first, first + row.cols).join(""), surface.text, row.cols);
    return { x: row.x + used, y: row.y };
  }

  #cut(from: number, to: number): void {
    this.#parts.splice(from, to - from);
    this.#caret = from;
  }

  #wordStart(): number {
    const isBreak = (part: string | undefined): boolean => part === " " || part === "/";
    let at = this.#caret;
    while (at > 0 && isBreak(this.#parts[at - 1])) at--;
    while (at > 0 && !isBreak(this.#parts[at - 1])) at--;
    return at;
  }
}
