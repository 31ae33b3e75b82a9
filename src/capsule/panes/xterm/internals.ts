// What jackin uses of xterm beyond its public interface. Nothing outside this folder may touch it,
// and test/capsule/panes/xterm.test.ts fails when an upgrade moves any of it.
import { UnicodeGraphemesAddon } from "@xterm/addon-unicode-graphemes";
import { Terminal } from "@xterm/headless";

export interface Extended {
  /** The underline's colour and style. */
  _ext: number;
  urlId: number;
}

export interface Attributes {
  fg: number;
  bg: number;
  extended: Extended;
}

export interface Cell extends Attributes {
  content: number;
}

/** Cells are laid out as in shared/compositor/cell.ts. An entry of the two tables counts only if its cell says so. */
export interface Line {
  _data: Uint32Array;
  /** Ours: the cells that a narrowed line had, of which `_data` is the start. */
  _room?: Uint32Array | undefined;
  _combined: Record<number, string | undefined>;
  _extendedAttrs: Record<number, Extended | undefined>;
  length: number;
  isWrapped: boolean;
  /** True asks for a later copy into less memory. */
  resize(cols: number, fill: Cell): boolean;
  clone(): Line;
  getTrimmedLength(): number;
  copyFrom(line: Line): void;
  getString(column: number): string;
  addCodepointToCell(column: number, code: number, width: number): void;
  replaceCells(start: number, end: number, cell: Cell, keepProtected?: boolean): void;
  copyCellsFrom(source: Line, from: number, to: number, count: number, backwards: boolean): void;
}

export interface Lines {
  _array: Line[];
  _startIndex: number;
  length: number;
  maxLength: number;
  get(index: number): Line;
  push(line: Line): void;
  onTrim(listener: (count: number) => void): unknown;
}

export interface ScreenBuffer {
  lines: Lines;
  x: number;
  y: number;
  /** How many lines of history there are. */
  ybase: number;
  ydisp: number;
  savedY: number;
  scrollTop: number;
  scrollBottom: number;
}

export interface Params {
  params: Int32Array;
  length: number;
  reset(): void;
  addParam(value: number): void;
}

/** True when the sequence is handled; otherwise the handler that was registered before it runs. */
export type CsiHandler = (params: Params) => boolean;

export interface Parser {
  currentState: number;
  /** The width and grapheme class of the last character, while the next may still join it. */
  precedingJoinState: number;
  _params: Params;
  /** By prefix and final byte; the last is asked first. */
  _csiHandlers: Record<number, CsiHandler[] | undefined>;
  _oscParser: { reset(): void };
  _dcsParser: { reset(): void };
  parse(codes: Uint32Array, length: number): void;
  reset(): void;
  registerCsiHandler(id: { prefix?: string; intermediates?: string; final: string }, handler: CsiHandler): unknown;
}

export interface InputHandler {
  _parser: Parser;
  _curAttrData: Attributes;
  _activeBuffer: ScreenBuffer;
  _dirtyRowTracker: {
    start: number;
    end: number;
    markDirty(row: number): void;
    markAllDirty(): void;
    clearRange(): void;
  };
  _utf8Decoder: { decode(bytes: Uint8Array, codes: Uint32Array): number; clear(): void };
  _eraseAttrData(): Attributes;
  print(codes: Uint32Array, start: number, end: number): void;
  lineFeed(): void;
  tab(): void;
  eraseInDisplay(params: Pick<Params, "params">): void;
  saveCursor(): boolean;
  restoreCursor(): boolean;
}

export interface Core {
  _inputHandler: InputHandler;
  _bufferService: {
    cols: number;
    rows: number;
    buffers: { normal: ScreenBuffer; onBufferActivate(listener: () => void): unknown };
    scroll(erase: Attributes, wrapped?: boolean): void;
  };
  _charsetService: { charset: object | undefined };
  _oscLinkService: { registerLink(link: { uri: string }): number; addLineToLink(): void };
  coreService: {
    isCursorHidden: boolean;
    modes: { insertMode: boolean };
    decPrivateModes: { origin: boolean; wraparound: boolean };
  };
  unicodeService: { charProperties(code: number, preceding: number): number };
}

export const GROUND = 0;

export function coreOf(terminal: Terminal): Core {
  return (terminal as unknown as { _core: Core })._core;
}

export function createTerminal(cols: number, rows: number, scrollback: number): Terminal {
  const terminal = new Terminal({
    cols,
    rows,
    scrollback,
    allowProposedApi: true,
    logLevel: "off",
    windowOptions: {
      getWinSizePixels: true,
      getCellSizePixels: true,
      getWinSizeChars: true,
      pushTitle: true,
      popTitle: true,
    },
  });
  terminal.loadAddon(new UnicodeGraphemesAddon());
  return terminal;
}
