import { BLANK, CLUSTER, CODE_POINT, EXTENDED, WIDTH_SHIFT, WORDS } from "../../../shared/compositor/cell.ts";
import { cellText, joinInTable } from "./clusters.ts";
import type { Core, Line } from "./internals.ts";

const BLOCK_BYTES = 64 * 1024;

let blank = new Uint32Array(0);
let patched = false;

function blankRow(words: number): Uint32Array {
  if (blank.length !== words) blank = new Uint32Array(words).map((_, at) => (at % WORDS === 0 ? BLANK : 0));
  return blank;
}

function erase(data: Uint32Array, start: number, end: number, background: number): void {
  for (let at = start * WORDS; at < end * WORDS; at += WORDS) {
    data[at] = BLANK;
    data[at + 1] = 0;
    data[at + 2] = background;
  }
}

/** Gives rows of cells that share a block of memory, since the engine rounds an array of a row's size up by a third. */
function allocator(): (cols: number) => Uint32Array {
  let block = new ArrayBuffer(0);
  let used = 0;
  return (cols) => {
    const bytes = cols * WORDS * Uint32Array.BYTES_PER_ELEMENT;
    if (used + bytes > block.byteLength) {
      block = new ArrayBuffer(BLOCK_BYTES);
      used = 0;
    }
    used += bytes;
    return new Uint32Array(block, used - bytes, cols * WORDS);
  };
}

function patchLines(prototype: Line): void {
  const { addCodepointToCell, replaceCells } = prototype;
  const allocate = allocator();

  // xterm's own would grow a line over its neighbours in a shared block.
  prototype.resize = function (cols, cell) {
    const data = this._data;
    // A line keeps what it gives up, since a zoom or a closed split will soon want it back.
    const room = this._room?.buffer === data.buffer ? this._room : data;
    if (cols * WORDS <= room.length) {
      this._room = room;
      this._data = cols * WORDS === room.length ? room : room.subarray(0, cols * WORDS);
    } else {
      this._room = undefined;
      this._data = allocate(cols);
      this._data.set(data);
    }
    erase(this._data, this.length, cols, cell.bg);
    this.length = cols;
    return false;
  };

  prototype.addCodepointToCell = function (column, code, width) {
    const hasText = (this._data[column * WORDS] as number) & (CLUSTER | CODE_POINT);
    if (hasText) joinInTable(this, column, code, width);
    else addCodepointToCell.call(this, column, code, width);
  };

  prototype.getString = function (column) {
    return cellText(this, column);
  };

  prototype.replaceCells = function (start, end, cell, keepProtected) {
    const data = this._data;
    const cutsWide =
      (start > 0 && (data[(start - 1) * WORDS] as number) >>> WIDTH_SHIFT === 2) ||
      (end < this.length && (data[(end - 1) * WORDS] as number) >>> WIDTH_SHIFT === 2);
    if (keepProtected || cutsWide || cell.content !== BLANK || cell.fg !== 0 || cell.bg & EXTENDED) {
      replaceCells.call(this, start, end, cell, keepProtected);
    } else erase(data, start, Math.min(end, this.length), cell.bg);
  };

  // xterm's own also copies clusters from beyond the range, over those of the destination.
  prototype.copyCellsFrom = function (source, from, to, count, backwards) {
    for (let step = 0; step < count; step++) {
      const cell = backwards ? count - 1 - step : step;
      const read = (from + cell) * WORDS;
      const write = (to + cell) * WORDS;
      const content = source._data[read] as number;
      const background = source._data[read + 2] as number;
      this._data[write] = content;
      this._data[write + 1] = source._data[read + 1] as number;
      this._data[write + 2] = background;
      if ((content & (CLUSTER | CODE_POINT)) === CLUSTER) this._combined[to + cell] = source._combined[from + cell];
      if (background & EXTENDED) this._extendedAttrs[to + cell] = source._extendedAttrs[from + cell];
    }
  };
}

/** Makes erasing and scrolling cheap. `trimmed` is told of each line that such a scroll drops. */
export function tuneLines(core: Core, trimmed: () => void): void {
  const service = core._bufferService;
  const handler = core._inputHandler;
  if (!patched) patchLines(Object.getPrototypeOf(handler._activeBuffer.lines.get(0)));
  patched = true;

  // Each pane has its own blocks, so that closing it frees them.
  const allocate = allocator();
  const sample = handler._activeBuffer.lines.get(0);
  const BufferLine = sample.constructor as new (cols: number, fill: object) => Line;
  const scroll = service.scroll.bind(service);
  service.scroll = (attributes, wrapped = false) => {
    const buffer = handler._activeBuffer;
    const { lines } = buffer;
    const { length } = lines;
    if (buffer.scrollTop !== 0 || buffer.ybase + buffer.scrollBottom !== length - 1) {
      scroll(attributes, wrapped);
      return;
    }
    let line: Line;
    if (length < lines.maxLength) {
      line = new BufferLine(0, sample);
      line._data = allocate(service.cols);
      line.length = service.cols;
      lines.push(line);
      buffer.ydisp = ++buffer.ybase;
    } else {
      const oldest = lines._startIndex % length;
      line = lines._array[oldest] as Line;
      lines._startIndex = oldest + 1 === length ? 0 : oldest + 1;
      if (buffer === service.buffers.normal) trimmed();
    }
    if (attributes.bg === 0) line._data.set(blankRow(line._data.length));
    else erase(line._data, 0, line.length, attributes.bg);
    line.isWrapped = wrapped;
    handler._dirtyRowTracker.markAllDirty();
  };
}
