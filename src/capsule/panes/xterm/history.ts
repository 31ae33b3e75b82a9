import { lineText } from "./clusters.ts";
import type { Core, Line, ScreenBuffer } from "./internals.ts";

/** Sequences whose count xterm loops over, with no limit of its own. */
const COUNTED = ["L", "M", "S", "T", "I", "Z"];
const ERASE_HISTORY = { params: Int32Array.of(3) };

/** Numbers the lines of the primary screen, and decides what enters its history. */
export class History {
  /** How many lines have left the history, which is the number of the oldest that is left. */
  dropped = 0;
  #lastSaved = "";
  #watched: ScreenBuffer | undefined;
  #savedRows = new WeakMap<ScreenBuffer, number>();

  constructor(private readonly core: Core) {
    const handler = core._inputHandler;
    const service = core._bufferService;
    const parser = handler._parser;
    this.#watch();
    service.buffers.onBufferActivate(() => this.#watch());

    parser.registerCsiHandler({ final: "J" }, ({ params }) => {
      if (params[0] === 2 && this.#isPrimary()) this.#save();
      return false;
    });
    parser.registerCsiHandler({ final: "S" }, ({ params }) => {
      const { scrollTop, scrollBottom } = handler._activeBuffer;
      if (scrollTop !== 0 || !this.#isPrimary()) return false;
      for (let left = Math.min(params[0] || 1, scrollBottom + 1); left > 0; left--) {
        service.scroll(handler._eraseAttrData());
      }
      return true;
    });
    for (const final of [...COUNTED, "b"]) {
      parser.registerCsiHandler({ final }, ({ params }) => {
        const limit = final === "b" ? service.cols * service.rows : Math.max(service.cols, service.rows);
        params[0] = Math.min(params[0] as number, limit);
        return false;
      });
    }

    // xterm ties a saved cursor to its line; other terminals, and the programs written for them, to its screen row.
    const { saveCursor, restoreCursor } = handler;
    handler.saveCursor = () => {
      this.#savedRows.set(handler._activeBuffer, handler._activeBuffer.y);
      return saveCursor.call(handler);
    };
    handler.restoreCursor = () => {
      this.#placeSavedCursor(handler._activeBuffer);
      return restoreCursor.call(handler);
    };
  }

  /** Before a resize, during which xterm keeps a saved cursor with its line. */
  releaseSavedCursor(): void {
    this.#placeSavedCursor(this.core._bufferService.buffers.normal);
    this.#savedRows = new WeakMap();
  }

  /** Empties the history, and keeps the screen out of it if the program clears next. */
  forget(): void {
    if (!this.#isPrimary()) return;
    this.core._inputHandler.eraseInDisplay(ERASE_HISTORY);
    this.#lastSaved = this.#screenText();
  }

  /** Scrolls the screen's first rows into history, whatever the scroll region. */
  push(count: number): void {
    const handler = this.core._inputHandler;
    const buffer = handler._activeBuffer;
    const { scrollTop, scrollBottom } = buffer;
    buffer.scrollTop = 0;
    buffer.scrollBottom = this.core._bufferService.rows - 1;
    for (let left = count; left > 0; left--) this.core._bufferService.scroll(handler._eraseAttrData());
    Object.assign(buffer, { scrollTop, scrollBottom });
  }

  #placeSavedCursor(buffer: ScreenBuffer): void {
    const row = this.#savedRows.get(buffer);
    if (row !== undefined) buffer.savedY = buffer.ybase + row;
  }

  #isPrimary(): boolean {
    return this.core._inputHandler._activeBuffer === this.core._bufferService.buffers.normal;
  }

  /** A full reset replaces the buffer. */
  #watch(): void {
    const { normal } = this.core._bufferService.buffers;
    if (normal === this.#watched) return;
    this.#watched = normal;
    this.#lastSaved = "";
    normal.lines.onTrim((count) => {
      this.dropped += count;
    });
  }

  #screenText(): string {
    const { lines, ybase } = this.core._inputHandler._activeBuffer;
    const rows = Array.from({ length: this.core._bufferService.rows }, (_, row): Line => lines.get(ybase + row));
    return rows.map(lineText).join("\n").trimEnd();
  }

  #save(): void {
    const text = this.#screenText();
    if (text === "" || text === this.#lastSaved) return;
    this.#lastSaved = text;
    this.push(text.split("\n").length);
  }
}
