import type { Bytes } from "./bytes.ts";
import * as cell from "./cell.ts";
import { nearestIndex } from "./colour.ts";

/** What the outer terminal can show. */
export interface Capabilities {
  readonly truecolor: boolean;
  readonly sync: boolean;
  readonly hyperlinks: boolean;
  readonly underlineStyles: boolean;
}

const FG_FLAGS = [cell.BOLD, 1, cell.BLINK, 5, cell.INVERSE, 7, cell.INVISIBLE, 8, cell.STRIKETHROUGH, 9];
const BG_FLAGS = [cell.DIM, 2, cell.ITALIC, 3, cell.OVERLINE, 53];
const BG_SHOWN = cell.COLOUR | cell.DIM | cell.ITALIC | cell.OVERLINE;
const MAX_LINK = 4096;

/** A link as it may be sent: `http`, `https` or `mailto`, in printable ASCII. */
export function safeLink(target: string): string | undefined {
  if (!/^(https?:\/\/|mailto:)[^\s\p{C}]+$/iu.test(target)) return undefined;
  const encoded = target.replace(/[^\x21-\x7e]+/g, encodeURIComponent);
  return encoded.length <= MAX_LINK ? encoded : undefined;
}

/** The outer terminal's current style, and the shortest way from it to the next. */
export class Pen {
  fg = 0;
  bg = 0;
  #underline = 0;
  #target: string | undefined;
  #linked = false;
  #parameters = 0;

  constructor(
    private readonly out: Bytes,
    private readonly can: Capabilities,
  ) {}

  /** Whether a space written now would be an empty cell with that background. */
  drawsBlank(bg: number): boolean {
    return (this.bg & cell.COLOUR) === bg && !this.#linked && !cell.showsOnBlank(this.fg, this.bg);
  }

  /** For when the terminal's style is not known. */
  reset(): void {
    this.out.ascii("\x1b[m");
    this.fg = this.bg = this.#underline = 0;
  }

  set(fg: number, background: number, underlineWord = 0, link?: string): void {
    if (link !== this.#target) this.link(link);
    const bg = background & BG_SHOWN;
    const underline = this.can.underlineStyles && fg & cell.UNDERLINE ? underlineWord & 0x1fffffff : 0;
    if (fg === this.fg && bg === this.bg && underline === this.#underline) return;
    if (fg === 0 && bg === 0) {
      this.reset();
      return;
    }
    this.out.ascii("\x1b[");
    this.#parameters = 0;
    const restyled = underline !== this.#underline;
    if (((this.fg & ~fg) | (this.bg & ~bg)) & ~cell.COLOUR || (restyled && this.fg & cell.UNDERLINE)) {
      this.#parameter(0);
      this.fg = this.bg = 0;
    }
    this.#flags(fg & ~this.fg, FG_FLAGS);
    this.#flags(bg & ~this.bg, BG_FLAGS);
    if (fg & ~this.fg & cell.UNDERLINE) this.#startUnderline(underline);
    if ((fg ^ this.fg) & cell.COLOUR) this.#colour(fg, 30);
    if ((bg ^ this.bg) & cell.COLOUR) this.#colour(bg, 40);
    this.out.ascii("m");
    this.fg = fg;
    this.bg = bg;
    this.#underline = underline;
  }

  link(target: string | undefined): void {
    if (target === this.#target) return;
    this.#target = target;
    const safe = target !== undefined && this.can.hyperlinks ? safeLink(target) : undefined;
    // The id lets the terminal treat the rows of a wrapped link as one.
    if (safe) this.out.ascii(`\x1b]8;id=${Bun.hash.crc32(safe).toString(36)};${safe}\x1b\\`);
    else if (this.#linked) this.out.ascii("\x1b]8;;\x1b\\");
    this.#linked = safe !== undefined;
  }

  #parameter(value: number, separator = 59): void {
    if (this.#parameters++ > 0) this.out.byte(separator);
    this.out.number(value);
  }

  #flags(added: number, table: readonly number[]): void {
    if ((added & ~cell.COLOUR) === 0) return;
    for (let index = 0; index < table.length; index += 2) {
      if (added & (table[index] as number)) this.#parameter(table[index + 1] as number);
    }
  }

  #startUnderline(word: number): void {
    this.#parameter(4);
    const style = word >>> cell.UNDERLINE_SHIFT;
    if (style > 1) this.#parameter(style, 58);
    if (word & cell.COLOUR_MODE) this.#colour(word, 50);
  }

  /** `base` is 30 for the foreground, 40 for the background and 50 for the underline. */
  #colour(word: number, base: number): void {
    const mode = word & cell.COLOUR_MODE;
    if (mode === 0) {
      this.#parameter(base + 9);
    } else if (mode === cell.BASIC && base !== 50) {
      this.#parameter(base + (word & 7) + (word & 8 ? 60 : 0));
    } else if (mode === cell.RGB && this.can.truecolor) {
      this.#parameter(base + 8);
      this.#parameter(2);
      for (let shift = 16; shift >= 0; shift -= 8) this.#parameter((word >> shift) & 255);
    } else {
      this.#parameter(base + 8);
      this.#parameter(5);
      this.#parameter(mode === cell.RGB ? nearestIndex(word) : word & 255);
    }
  }
}
