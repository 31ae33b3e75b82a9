import type { Cancel } from "../../clock.ts";
import type { InputEvent, MouseEvent } from "../../input/events.ts";
import { Signal } from "../../signal.ts";
import { contains, type Rect } from "../geometry.ts";
import type { Grid } from "../grid.ts";
import type { Theme } from "../theme.ts";
import { PasteBuffer } from "./paste-buffer.ts";
import { type Drawn, type Outcome, pressed, type Widget } from "./widget.ts";

interface Entry {
  readonly widget: Widget;
  /** The dialog whose key or click opened this one. */
  readonly opener: Entry | undefined;
  rect?: Rect;
}

/**
 * Open dialogs; the last one shows and takes the input. Esc, Ctrl+C or a click outside goes back one level.
 * A choice that opens no further dialog closes the whole chain that led to it.
 */
export class DialogStack {
  /** It needs drawing again. */
  readonly changed = new Signal();
  readonly opened = new Signal();
  readonly #paste = new PasteBuffer();
  #entries: Entry[] = [];
  #handling: Entry | undefined;

  get top(): Widget | undefined {
    return this.#entries.at(-1)?.widget;
  }

  /** Returns a function that closes it without calling its `dismissed`. */
  push(widget: Widget): Cancel {
    const entry = { widget, opener: this.#handling };
    this.#entries.push(entry);
    this.opened.emit();
    this.changed.emit();
    return () => this.#remove(entry);
  }

  dismissAll(): void {
    for (const entry of this.#entries.toReversed()) this.#dismiss(entry);
  }

  draw(grid: Grid, area: Rect, theme: Theme): Drawn | undefined {
    const entry = this.#entries.at(-1);
    if (!entry) return undefined;
    const drawn = entry.widget.draw(grid, area, theme);
    entry.rect = drawn.rect;
    return drawn;
  }

  input(event: InputEvent): void {
    const entry = this.#entries.at(-1);
    if (!entry) return;
    let outcome: Outcome | "back";
    this.#handling = entry;
    try {
      outcome = this.#deliver(entry, event);
    } finally {
      this.#handling = undefined;
    }
    if (outcome === "back") this.#dismiss(entry);
    else if (outcome && this.#entries.at(-1)?.opener !== entry) this.#finish(entry, outcome);
    this.changed.emit();
  }

  #deliver(entry: Entry, event: InputEvent): Outcome | "back" {
    if (event.kind === "mouse") return this.#mouse(entry, event);
    if (event.kind === "key" && event.action !== "release") {
      return pressed(event, "escape", "C-c") ? "back" : entry.widget.key(event);
    }
    const pasted = event.kind === "paste" ? this.#paste.take(event) : undefined;
    if (pasted) entry.widget.paste?.(pasted);
    return undefined;
  }

  #mouse({ widget, rect }: Entry, event: MouseEvent): Outcome | "back" {
    // A dialog that has not been drawn yet cannot be what the operator aimed at.
    if (!rect || event.action === "release" || (event.action === "press" && event.button !== "left")) return undefined;
    return event.action === "press" && !contains(rect, event) ? "back" : widget.mouse?.(event);
  }

  #finish(entry: Entry, outcome: Outcome): void {
    for (let above = entry.opener; above; above = above.opener) {
      if (outcome === "cancel" && above.widget.dismissed) break;
      this.#remove(above);
    }
    if (outcome === "cancel") this.#dismiss(entry);
    else this.#remove(entry);
  }

  #dismiss(entry: Entry): void {
    if (!this.#entries.includes(entry)) return;
    this.#remove(entry);
    entry.widget.dismissed?.();
  }

  #remove(entry: Entry): void {
    this.#entries = this.#entries.filter((other) => other !== entry);
    this.changed.emit();
  }
}
