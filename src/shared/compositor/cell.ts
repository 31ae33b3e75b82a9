// A cell is three 32-bit words: content, foreground and background. The bits are laid out as in xterm.js's
// buffer lines, so that a pane's row reaches the screen as one memory copy.
export const WORDS = 3;

/**
 * Content word. Code point 0 is an empty cell; width 0 is the right half of a wide character.
 * With the CLUSTER bit, the text is kept elsewhere and the code point is none.
 */
export const CODE_POINT = 0x1fffff;
export const CLUSTER = 0x200000;
export const WIDTH_SHIFT = 22;
export const BLANK = 1 << WIDTH_SHIFT;

/** The low 26 bits of the foreground, background and underline words. 0 is the terminal's default. */
export const COLOUR = 0x3ffffff;
export const COLOUR_MODE = 0x3000000;
export const BASIC = 0x1000000;
export const INDEXED = 0x2000000;
export const RGB = 0x3000000;

/** Foreground word. */
export const INVERSE = 0x4000000;
export const BOLD = 0x8000000;
export const UNDERLINE = 0x10000000;
export const BLINK = 0x20000000;
export const INVISIBLE = 0x40000000;
export const STRIKETHROUGH = 0x80000000;

/** Background word. EXTENDED says that the cell has an underline word and may have a link. */
export const ITALIC = 0x4000000;
export const DIM = 0x8000000;
export const EXTENDED = 0x10000000;
export const OVERLINE = 0x40000000;

/** Underline word: a colour, and above it the style of `SGR 4:n`. */
export const UNDERLINE_SHIFT = 26;

/** Foreground and background words. */
export interface Style {
  readonly fg: number;
  readonly bg: number;
}

export const PLAIN: Style = { fg: 0, bg: 0 };

/** Whether a style does more to an empty cell than colour its background. */
export function showsOnBlank(fg: number, bg: number): boolean {
  return (fg & (INVERSE | UNDERLINE | STRIKETHROUGH)) !== 0 || (bg & (OVERLINE | EXTENDED)) !== 0;
}
