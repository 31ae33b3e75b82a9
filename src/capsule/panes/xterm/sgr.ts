import * as C from "../../../shared/compositor/cell.ts";
import type { Attributes } from "./internals.ts";

/** A palette colour keeps the upper bytes of an earlier 24-bit one, as in xterm. */
const PALETTE = C.COLOUR_MODE | 0xff;

/** Applies an SGR of colours, weights and resets without allocating. For any other it changes nothing and says no. */
export function applyCommonSgr(attributes: Attributes, values: Int32Array, count: number): boolean {
  let { fg, bg } = attributes;
  for (let at = 0; at < count; at++) {
    const code = values[at] as number;
    if (code === 38 || code === 48) {
      let keep = ~C.COLOUR;
      let colour: number;
      if (values[at + 1] === 2 && at + 4 < count) {
        const red = ((values[at + 2] as number) & 0xff) << 16;
        colour = C.RGB | red | (((values[at + 3] as number) & 0xff) << 8) | ((values[at + 4] as number) & 0xff);
        at += 4;
      } else if (values[at + 1] === 5 && at + 2 < count) {
        keep = ~PALETTE;
        colour = C.INDEXED | ((values[at + 2] as number) & 0xff);
        at += 2;
      } else return false;
      if (code === 38) fg = (fg & keep) | colour;
      else bg = (bg & keep) | colour;
    } else if (code === 0) {
      if (attributes.extended._ext !== 0 || attributes.extended.urlId !== 0) return false;
      fg = 0;
      bg = 0;
    } else if (code >= 30 && code <= 37) fg = (fg & ~PALETTE) | C.BASIC | (code - 30);
    else if (code >= 40 && code <= 47) bg = (bg & ~PALETTE) | C.BASIC | (code - 40);
    else if (code >= 90 && code <= 97) fg = (fg & ~PALETTE) | C.BASIC | (code - 82);
    else if (code === 39) fg &= ~C.COLOUR;
    else if (code === 49) bg &= ~C.COLOUR;
    else if (code === 1) fg |= C.BOLD;
    else if (code === 2) bg |= C.DIM;
    else if (code === 22) {
      fg &= ~C.BOLD;
      bg &= ~C.DIM;
    } else return false;
  }
  attributes.fg = fg;
  attributes.bg = bg;
  return true;
}
