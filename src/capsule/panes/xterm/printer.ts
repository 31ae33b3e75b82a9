import * as C from "../../../shared/compositor/cell.ts";
import { join } from "./clusters.ts";
import type { Core } from "./internals.ts";

const { BLANK, EXTENDED, WIDTH_SHIFT, WORDS } = C;

// xterm describes a character as (class << 3) | (width << 1) | joins. That depends only on what it is alone and on
// the class and width of the one before, so both steps are remembered here.
const JOINS = 1;
const NARROW = 1 << 1;
const CLASS = 0xf << 3;
const PREPEND = 1 << 3;
const alone = new Uint16Array(0x20000);
const after = new Int32Array(64 << 8);

function describe(core: Core, code: number, preceding: number): number {
  let own = alone[code] ?? 0;
  if (own === 0) {
    own = core.unicodeService.charProperties(code, 0);
    alone[code] = own;
  }
  const key = ((preceding & 0x7e) << 7) | (own >> 1);
  if (after[key] === 0) after[key] = core.unicodeService.charProperties(code, preceding);
  return after[key] as number;
}

/** The printable character at `at`, with its length in bytes above bit 24; 0 for anything else, or if cut short. */
function decode(bytes: Uint8Array, at: number, end: number): number {
  const lead = bytes[at] as number;
  if (lead < 0x80) return lead >= 0x20 && lead < 0x7f ? lead | (1 << 24) : 0;
  if (lead < 0xc2 || at + 1 >= end) return 0;
  // A continuation byte becomes its six bits, and any other byte more than that.
  const second = (bytes[at + 1] as number) ^ 0x80;
  if (lead < 0xe0) {
    const code = ((lead & 0x1f) << 6) | second;
    return second > 0x3f || code < 0xa0 ? 0 : code | (2 << 24);
  }
  if (at + 2 >= end) return 0;
  const third = (bytes[at + 2] as number) ^ 0x80;
  if (lead < 0xf0) {
    const code = ((lead & 0x0f) << 12) | (second << 6) | third;
    const unfit = (second | third) > 0x3f || code < 0x800 || (code & 0xf800) === 0xd800 || code === 0xfeff;
    return unfit ? 0 : code | (3 << 24);
  }
  if (at + 3 >= end) return 0;
  const fourth = (bytes[at + 3] as number) ^ 0x80;
  const code = ((lead & 0x0f) << 18) | (second << 12) | (third << 6) | fourth;
  return (second | third | fourth) > 0x3f || code < 0x10000 || code > 0x10ffff ? 0 : code | (4 << 24);
}

function put(data: Uint32Array, word: number, content: number, fg: number, bg: number): void {
  data[word] = content;
  data[word + 1] = fg;
  data[word + 2] = bg;
}

const single = new Uint32Array(1);

/**
 * Prints text from UTF-8 straight into the cursor's row, as xterm's `print` would, and returns where it stopped:
 * at the first byte that is not text, or after the one character that wraps, which is left to xterm.
 */
export function printText(core: Core, bytes: Uint8Array, from: number, end: number): number {
  const handler = core._inputHandler;
  const buffer = handler._activeBuffer;
  const parser = handler._parser;
  const line = buffer.lines.get(buffer.ybase + buffer.y);
  const data = line._data;
  const { cols } = core._bufferService;
  const { fg, bg, extended } = handler._curAttrData;
  const first = buffer.x;
  let x = first;
  let at = from;
  let preceding = parser.precedingJoinState;
  let leftOver = 0;
  if (decode(bytes, at, end) === 0) return at;

  if (x > 0 && (data[(x - 1) * WORDS] as number) >>> WIDTH_SHIFT === 2) leftOver = decode(bytes, at, end);
  while (at < end && leftOver === 0) {
    let byte = bytes[at] as number;
    if (byte >= 0x20 && byte < 0x7f && x < cols && (preceding & CLASS) !== PREPEND) {
      const start = at;
      const stop = Math.min(end, at + cols - x);
      let word = x * WORDS;
      do {
        put(data, word, byte | BLANK, fg, bg);
        word += WORDS;
        if (++at >= stop) break;
        byte = bytes[at] as number;
      } while (byte >= 0x20 && byte < 0x7f);
      x += at - start;
      preceding = NARROW;
      continue;
    }
    const decoded = decode(bytes, at, end);
    if (decoded === 0) break;
    const code = decoded & 0xffffff;
    const properties = describe(core, code, preceding);
    const width = (properties >> 1) & 3;
    const word = x * WORDS;
    if (properties & JOINS) {
      const widens = width > ((preceding >> 1) & 3);
      if (x === 0 || (widens && x >= cols)) {
        leftOver = decoded;
        break;
      }
      join(line, x - ((data[word - WORDS] as number) >>> WIDTH_SHIFT ? 1 : 2), code, width);
      if (widens) put(data, x++ * WORDS, 0, fg, bg);
    } else if (x + width > cols) {
      leftOver = decoded;
      break;
    } else {
      put(data, word, code | (width << WIDTH_SHIFT), fg, bg);
      if (width === 2) put(data, word + WORDS, 0, fg, bg);
      x += width;
    }
    preceding = properties;
    at += decoded >>> 24;
  }

  let written = x;
  if (at > from && x < cols && data[x * WORDS] === 0) {
    // The left half of this wide character was overwritten.
    put(data, written++ * WORDS, BLANK, fg, bg);
  }
  if (bg & EXTENDED) for (let column = first; column < written; column++) line._extendedAttrs[column] = extended;
  buffer.x = x;
  parser.precedingJoinState = preceding;
  handler._dirtyRowTracker.markDirty(buffer.y);
  if (leftOver === 0) return at;
  single[0] = leftOver & 0xffffff;
  handler.print(single, 0, 1);
  return at + (leftOver >>> 24);
}
