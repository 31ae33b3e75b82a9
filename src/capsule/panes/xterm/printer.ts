import * as C from "../../../shared/compositor/cell.ts";
import type { Core } from "./internals.ts";

const { BLANK, EXTENDED, WIDTH_SHIFT, WORDS } = C;

// xterm describes a character as (class << 3) | (width << 1) | joins. That depends only on what it is alone and on
// the class and width of the one before, so both steps are remembered here.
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
  const size = lead < 0xe0 ? 2 : lead < 0xf0 ? 3 : 4;
  if (lead < 0xc2 || lead > 0xf4 || at + size > end) return 0;
  let code = lead & (0x7f >> size);
  for (let next = at + 1; next < at + size; next++) {
    const byte = bytes[next] as number;
    if ((byte & 0xc0) !== 0x80) return 0;
    code = (code << 6) | (byte & 0x3f);
  }
  if (size === 2 && code < 0xa0) return 0;
  if (size === 3 && (code < 0x800 || (code >= 0xd800 && code < 0xe000) || code === 0xfeff)) return 0;
  if (size === 4 && (code < 0x10000 || code > 0x10ffff)) return 0;
  return code | (size << 24);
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
        data[word] = byte | BLANK;
        data[word + 1] = fg;
        data[word + 2] = bg;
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
    const joins = (properties & 1) !== 0;
    const added = joins ? width - ((preceding >> 1) & 3) : width;
    if (x + added > cols || (joins && x === 0)) {
      leftOver = decoded;
      break;
    }
    if (joins) {
      line.addCodepointToCell(x - ((data[(x - 1) * WORDS] as number) >>> WIDTH_SHIFT ? 1 : 2), code, width);
    }
    for (let cell = 0; cell < added; cell++, x++) {
      data[x * WORDS] = cell === 0 && !joins ? code | (width << WIDTH_SHIFT) : 0;
      data[x * WORDS + 1] = fg;
      data[x * WORDS + 2] = bg;
    }
    preceding = properties;
    at += decoded >>> 24;
  }

  let written = x;
  if (at > from && x < cols && data[x * WORDS] === 0) {
    // The left half of this wide character was overwritten.
    data[x * WORDS] = BLANK;
    data[x * WORDS + 1] = fg;
    data[x * WORDS + 2] = bg;
    written++;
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
