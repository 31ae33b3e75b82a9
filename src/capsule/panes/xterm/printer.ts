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
const alone = new Uint16Array(0x110000);
const after = new Int32Array(64 << 8);

// This and `decode` are kept small, so that the compiler inlines them.
function describe(core: Core, code: number, preceding: number): number {
  const own = alone[code] as number;
  return (own && after[((preceding & 0x7e) << 7) | (own >> 1)]) || learn(core, code, preceding);
}

function learn(core: Core, code: number, preceding: number): number {
  const own = core.unicodeService.charProperties(code, 0);
  const properties = core.unicodeService.charProperties(code, preceding);
  alone[code] = own;
  after[((preceding & 0x7e) << 7) | (own >> 1)] = properties;
  return properties;
}

/** By length in bytes: the first code point that is text and needs so many. */
const LEAST = Int32Array.of(0, 0x20, 0xa0, 0x800, 0x10000);

function isText(code: number): boolean {
  return code !== 0x7f && code !== 0xfeff && code >> 11 !== 0x1b && code <= 0x10ffff;
}

/** The printable character at `at`, with its length in bytes above bit 24; 0 for anything else, or if cut short. */
function decode(bytes: Uint8Array, at: number, end: number): number {
  const lead = bytes[at] as number;
  const ones = Math.clz32(~(lead << 24));
  const length = ones || 1;
  if (ones === 1 || ones > 4 || at + length > end) return 0;
  let code = lead & (0x7f >> ones);
  for (let next = at + 1; next < at + length; next++) {
    const bits = (bytes[next] as number) ^ 0x80;
    if (bits > 0x3f) return 0;
    code = (code << 6) | bits;
  }
  return code >= (LEAST[length] as number) && isText(code) ? code | (length << 24) : 0;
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
