import { KITTY } from "../../shared/input/encode-key.ts";
import { DEFAULT_MODES, type InputModes } from "../../shared/input/events.ts";
import type { Model } from "./xterm/model.ts";

const KITTY_DEPTH = 64;
const KITTY_FLAGS = 0x1f;
const SYNCHRONIZED = 2026;
const GRAPHEMES = 2027;
const THEME_REPORTS = 2031;
const FLAGS = { 1: "applicationCursor", 1004: "focusReports", 2004: "bracketedPaste" } as const;
const TRACKING: Record<number, InputModes["mouseTracking"]> = { 9: "x10", 1000: "click", 1002: "drag", 1003: "any" };
const ENCODINGS: Record<number, InputModes["mouseEncoding"]> = { 1005: "utf8", 1006: "sgr", 1015: "urxvt" };
const PIXEL_MOUSE = 1016;

export interface ModeListener {
  reply(text: string): void;
  synchronize(open: boolean): void;
  isSynchronized(): boolean;
  hasKeyReleases(): boolean;
  /** A full reset. */
  reset(): void;
}

function numbers(params: (number | number[])[]): number[] {
  return params.filter((param) => typeof param === "number");
}

/** The modes of one pane that decide how its input is encoded and its cursor drawn. */
export class Modes {
  input: InputModes = { ...DEFAULT_MODES };
  cursorShape = 0;
  themeReports = false;
  /** The current flags are last. Each screen has its own stack. */
  #kitty = { primary: [0], alternate: [0] };
  #primaryOtherKeys = 0;
  #wasAlternate = false;

  constructor(
    private readonly model: Model,
    private readonly listener: ModeListener,
  ) {
    const { parser, buffer } = model.terminal;
    // A handler that returns false lets xterm's own run after it.
    const on = (name: string, handle: (params: number[]) => boolean | undefined): void => {
      const [, prefix, intermediates, final = ""] = /^([<=>?])?([ $!])?(.)$/.exec(name) ?? [];
      parser.registerCsiHandler({ prefix, intermediates, final }, (params) => handle(numbers(params)) ?? false);
    };
    const setAll = (modes: number[], value: boolean): undefined => {
      for (const mode of modes) this.#set(mode, value);
    };
    on("?h", (modes) => setAll(modes, true));
    on("?l", (modes) => setAll(modes, false));
    on("?$p", ([mode = 0]) => {
      const state = this.#state(mode);
      if (state !== undefined) listener.reply(`\x1b[?${mode};${state}$y`);
      return state !== undefined;
    });
    on(" q", ([shape = 0]) => {
      if (shape <= 6) this.cursorShape = shape;
      return true;
    });
    on(">m", ([resource = 0, level = 0]) => {
      if (resource === 4) this.input.modifyOtherKeys = Math.min(level, 2);
      return true;
    });
    on("?m", ([resource]) => void (resource === 4 && listener.reply(`\x1b[>4;${this.input.modifyOtherKeys}m`)));
    on("?u", () => {
      // A program that counted on releases would take every key for one that is held.
      const missing = listener.hasKeyReleases() ? 0 : KITTY.eventTypes;
      listener.reply(`\x1b[?${this.input.kittyFlags & ~missing}u`);
      return true;
    });
    on(">u", ([flags = 0]) => this.#changeKitty((stack) => [...stack.slice(-KITTY_DEPTH), flags]));
    on("<u", ([count]) => this.#changeKitty((stack) => stack.slice(0, -(count || 1))));
    on("=u", ([flags = 0, how]) => {
      const now = this.input.kittyFlags;
      return this.#changeKitty((stack) => stack.with(-1, how === 2 ? now | flags : how === 3 ? now & ~flags : flags));
    });
    on("!p", () => {
      for (const mode of [...Object.keys(FLAGS).map(Number), SYNCHRONIZED]) this.#set(mode, false);
      this.cursorShape = 0;
      return false;
    });
    parser.registerEscHandler({ final: "c" }, () => {
      this.#reset();
      return false;
    });
    buffer.onBufferChange(() => this.#switchScreen());
  }

  #set(mode: number, value: boolean): void {
    const { input } = this;
    const encoding = ENCODINGS[mode];
    if (mode in FLAGS) input[FLAGS[mode as keyof typeof FLAGS]] = value;
    else if (mode in TRACKING) input.mouseTracking = (value && TRACKING[mode]) || "none";
    else if (encoding && (value || input.mouseEncoding === encoding)) input.mouseEncoding = value ? encoding : "bytes";
    else if (mode === SYNCHRONIZED) this.listener.synchronize(value);
    else if (mode === THEME_REPORTS) this.themeReports = value;
  }

  /** DECRQM's answer where xterm's would be untrue: 1 set, 2 reset, 3 always set, 4 never set. */
  #state(mode: number): number | undefined {
    if (mode in ENCODINGS) return this.input.mouseEncoding === ENCODINGS[mode] ? 1 : 2;
    if (mode === SYNCHRONIZED) return this.listener.isSynchronized() ? 1 : 2;
    if (mode === THEME_REPORTS) return this.themeReports ? 1 : 2;
    if (mode === GRAPHEMES) return 3;
    return mode === PIXEL_MOUSE ? 4 : undefined;
  }

  #changeKitty(change: (stack: number[]) => number[]): true {
    const screen = this.model.alternate ? "alternate" : "primary";
    const stack = change(this.#kitty[screen]);
    this.#kitty[screen] = stack.length > 0 ? stack : [0];
    this.input.kittyFlags = (stack.at(-1) ?? 0) & KITTY_FLAGS;
    return true;
  }

  /** What a full-screen program asked of the keyboard ends with its screen, even if it crashed. */
  #switchScreen(): void {
    const { alternate } = this.model;
    if (alternate === this.#wasAlternate) return;
    this.#wasAlternate = alternate;
    if (alternate) this.#primaryOtherKeys = this.input.modifyOtherKeys;
    else this.input.modifyOtherKeys = Math.min(this.input.modifyOtherKeys, this.#primaryOtherKeys);
    this.#kitty.alternate = [0];
    this.#changeKitty((stack) => stack);
  }

  #reset(): void {
    this.input = { ...DEFAULT_MODES };
    this.cursorShape = 0;
    this.themeReports = false;
    this.#kitty = { primary: [0], alternate: [0] };
    this.#wasAlternate = false;
    this.listener.reset();
  }
}
