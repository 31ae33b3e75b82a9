import { messageOf } from "../../../shared/errors.ts";
import { trace } from "../../../shared/trace.ts";
import { type Core, GROUND } from "./internals.ts";
import { printText } from "./printer.ts";
import { applyCommonSgr } from "./sgr.ts";

const BEL = 0x07;
const TAB = 0x09;
const LF = 0x0a;
const CR = 0x0d;
const ESC = 0x1b;
/** After ESC. */
const CSI = 0x5b;
const STRING_OPENERS = new Set(Buffer.from("]PX^_"));
/** The first byte of each C1 control in UTF-8. */
const C1_LEAD = 0xc2;
const SEGMENT_BYTES = 1024;
/** A longer control string is dropped. It leaves room for a large OSC 52 copy. */
const MAX_STRING_BYTES = 1024 * 1024;
/** The clock is read after this much work, counted in bytes of plain text. */
const WORK_PER_CHECK = 2048;
const MAX_PARAMS = 16;
/** Moving the cursor and erasing in a line take next to no time. Any other sequence may. */
const CHEAP_FINALS = new Set(Buffer.from("ABCDGHKm"));

const codes = new Uint32Array(SEGMENT_BYTES + 4);
const values = new Int32Array(MAX_PARAMS);

function sequenceLength(lead: number): number {
  return lead >= 0xf8 ? 1 : lead >= 0xf0 ? 4 : lead >= 0xe0 ? 3 : lead >= 0xc0 ? 2 : 1;
}

/** Where to stop so as not to cut a UTF-8 sequence, which xterm's decoder would sometimes lose. */
function wholeCharacters(bytes: Uint8Array, from: number, end: number): number {
  for (let at = end - 1; at >= from && at > end - 4; at--) {
    const byte = bytes[at] as number;
    if ((byte & 0xc0) !== 0x80) return at + sequenceLength(byte) > end ? at : end;
  }
  return end;
}

/** How far to let xterm's parser go: to the end of this sequence or line, so that the short cuts get the rest. */
function segmentEnd(bytes: Uint8Array, from: number, end: number): number {
  const limit = end - from > SEGMENT_BYTES ? wholeCharacters(bytes, from + 1, from + SEGMENT_BYTES) : end;
  const kind = bytes[from] === ESC ? bytes[from + 1] : undefined;
  const hasFinal = kind !== undefined && !STRING_OPENERS.has(kind);
  const [finalsFrom, lowestFinal] = kind === CSI ? [from + 2, 0x40] : [from + 1, 0x30];
  let to = from + 1;
  while (to < limit && bytes[to] !== ESC && bytes[to] !== C1_LEAD && (bytes[to - 1] as number) >= 0x10) {
    const byte = bytes[to++] as number;
    if (hasFinal && to > finalsFrom && byte >= lowestFinal && byte < 0x7f) break;
  }
  return to;
}

/**
 * Feeds output to xterm synchronously. Text, line ends and plain CSI sequences take a short cut;
 * everything else goes through xterm's parser, a sequence at a time.
 */
export class Feeder {
  /** What ended the control string that is being handled, which its answer should use too. */
  terminator = "\x1b\\";
  #cutCharacter: number[] = [];
  #stringBytes = 0;
  #work = 0;

  constructor(private readonly core: Core) {}

  /** Returns how many bytes were taken before the deadline, a `performance.now()` time; always some. */
  feed(bytes: Uint8Array, deadline: number): number {
    const whole = wholeCharacters(bytes, 0, bytes.length);
    let at = this.#finishCharacter(bytes);
    while (at < whole) {
      at = this.#run(bytes, at, whole);
      if (at < whole && performance.now() > deadline) return at;
    }
    if (at < bytes.length) this.#cutCharacter = [...bytes.subarray(at)];
    return bytes.length;
  }

  #finishCharacter(bytes: Uint8Array): number {
    const cut = this.#cutCharacter;
    if (cut.length === 0) return 0;
    const length = sequenceLength(cut[0] as number);
    let at = 0;
    while (cut.length < length && at < bytes.length && ((bytes[at] as number) & 0xc0) === 0x80) {
      cut.push(bytes[at++] as number);
    }
    if (cut.length === length) this.#parse(Uint8Array.from(cut));
    if (cut.length === length || at < bytes.length) this.#cutCharacter = [];
    return at;
  }

  #run(bytes: Uint8Array, from: number, end: number): number {
    const { core } = this;
    const handler = core._inputHandler;
    const parser = handler._parser;
    let at = from;
    this.#work = 0;
    while (at < end && at - from + this.#work < WORK_PER_CHECK) {
      const byte = bytes[at] as number;
      let next = at;
      if (parser.currentState !== GROUND) next = at;
      else if (byte >= 0x20) {
        const { modes, decPrivateModes } = core.coreService;
        const plain = !core._charsetService.charset && !modes.insertMode && decPrivateModes.wraparound;
        if (plain) next = printText(core, bytes, at, end);
      } else if (byte === ESC) next = this.#csi(bytes, at, end);
      else if (byte === CR || byte === LF || byte === TAB) {
        if (byte === CR) handler._activeBuffer.x = 0;
        else if (byte === LF) handler.lineFeed();
        else handler.tab();
        parser.precedingJoinState = 0;
        this.#work += 16;
        next++;
      }
      at = next > at ? next : this.#segment(bytes, at, end);
    }
    return at;
  }

  /** Handles a whole `CSI [?] digits;digits final` and returns its end, or else returns `from`. */
  #csi(bytes: Uint8Array, from: number, end: number): number {
    if (from + 2 >= end || bytes[from + 1] !== CSI) return from;
    let at = from + 2;
    const prefix = bytes[at] === 0x3f ? (bytes[at++] as number) : 0;
    let count = 0;
    let value = 0;
    let final = 0;
    while (at < end) {
      const byte = bytes[at++] as number;
      if (byte >= 0x30 && byte <= 0x39) {
        value = value * 10 + byte - 0x30;
        if (value > 0xffff) return from;
        continue;
      }
      values[count++] = value;
      value = 0;
      if (byte === 0x3b && count < MAX_PARAMS) continue;
      final = byte;
      break;
    }
    if (final < 0x40 || final > 0x7e) return from;
    const handler = this.core._inputHandler;
    if (final !== 0x6d || prefix !== 0 || !applyCommonSgr(handler._curAttrData, values, count)) {
      this.#dispatch((prefix << 8) | final, count);
    }
    handler._parser.precedingJoinState = 0;
    return at;
  }

  #dispatch(id: number, count: number): void {
    const parser = this.core._inputHandler._parser;
    const handlers = parser._csiHandlers[id];
    if (!handlers) return;
    if (!CHEAP_FINALS.has(id)) this.#work = WORK_PER_CHECK;
    const params = parser._params;
    params.reset();
    for (let index = 0; index < count; index++) params.addParam(values[index] as number);
    try {
      for (let index = handlers.length - 1; index >= 0 && !handlers[index]?.(params); index--);
    } catch (error) {
      this.#recover(error);
    }
  }

  #segment(bytes: Uint8Array, from: number, end: number): number {
    const to = segmentEnd(bytes, from, end);
    this.terminator = bytes[to - 1] === BEL ? "\x07" : "\x1b\\";
    this.#work += WORK_PER_CHECK / 2;
    this.#parse(bytes.subarray(from, to));
    const parser = this.core._inputHandler._parser;
    this.#stringBytes = parser.currentState === GROUND ? 0 : (bytes[from] === ESC ? 0 : this.#stringBytes) + to - from;
    if (this.#stringBytes > MAX_STRING_BYTES) {
      parser._oscParser.reset();
      parser._dcsParser.reset();
    }
    return to;
  }

  #parse(bytes: Uint8Array): void {
    const { _parser: parser, _utf8Decoder: decoder } = this.core._inputHandler;
    const length = decoder.decode(bytes, codes);
    decoder.clear();
    try {
      parser.parse(codes, length);
    } catch (error) {
      this.#recover(error);
    }
  }

  /** A sequence that xterm cannot handle costs only itself. */
  #recover(error: unknown): void {
    this.core._inputHandler._parser.reset();
    trace(() => ({ kind: "pane", summary: `Dropped a sequence: ${messageOf(error)}` }));
  }
}
