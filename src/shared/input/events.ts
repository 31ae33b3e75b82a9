/** Modifier bits, as the kitty keyboard protocol numbers them. */
export const MOD = { shift: 1, alt: 2, ctrl: 4, super: 8, hyper: 16, meta: 32 } as const;

interface Decoded {
  /** The bytes that the event was decoded from. */
  raw: Uint8Array;
}

export interface KeyEvent extends Decoded {
  kind: "key";
  /**
   * A character, in lower case for a letter, or a name: `enter`, `tab`, `backspace`, `escape`, `up`, `down`, `left`,
   * `right`, `home`, `end`, `pageup`, `pagedown`, `insert`, `delete`, `f1` and so on. The space bar is " ".
   */
  key: string;
  /** `MOD` bits. */
  mods: number;
  action: "press" | "repeat" | "release";
  /** What the key types into a field; empty for chords and named keys. */
  text: string;
  /** `legacy` bytes mean the same to any program; `extended` ones (kitty, modifyOtherKeys) only to one that asked. */
  form: "legacy" | "extended";
  /** The character with Shift applied, if known. */
  shifted?: string | undefined;
  /** The key at this place on a US keyboard, if the layout differs. */
  base?: string | undefined;
  /** Kitty's number for a key of the keypad, where `key` is its twin on the main keyboard. */
  keypad?: number | undefined;
}

export type MouseButton = "left" | "middle" | "right" | "none" | "back" | "forward";
export type WheelDirection = "up" | "down" | "left" | "right";

export type MouseEvent = Decoded & {
  kind: "mouse";
  /** Zero-based cell. Subtract the pane's origin before encoding. */
  x: number;
  y: number;
  mods: number;
} & (
    | { /** A `move` with a button is a drag. */ action: "press" | "release" | "move"; button: MouseButton }
    | { action: "wheel"; direction: WheelDirection }
  );

/** A bracketed paste is one `start`, any number of `data` (cut anywhere, even inside a character) and one `end`. */
export interface PasteEvent extends Decoded {
  kind: "paste";
  /** For `data`, `raw` is the pasted bytes. */
  phase: "start" | "data" | "end";
}

interface FocusEvent extends Decoded {
  kind: "focus";
  focused: boolean;
}

export type Reply =
  /** `rgb` is 0xRRGGBB; a numbered slot is an entry of the terminal's palette. */
  | { type: "colour"; slot: "foreground" | "background" | number; rgb: number }
  | { type: "kitty-keyboard" }
  | { type: "device-attributes" }
  | { type: "theme"; dark: boolean }
  | { type: "cell-size"; width: number; height: number }
  | { type: "other" };

/** The terminal's answer to a query. It never reaches a pane. */
interface ReplyEvent extends Decoded {
  kind: "reply";
  reply: Reply;
}

/** Bytes that are no key we know. They go to the pane as they came. */
export interface UnknownEvent extends Decoded {
  kind: "unknown";
}

export type InputEvent = KeyEvent | MouseEvent | PasteEvent | FocusEvent | ReplyEvent | UnknownEvent;

/** What a pane's program has asked of its terminal. */
export interface InputModes {
  /** The top of the kitty keyboard stack of the current screen; 0 for none. */
  kittyFlags: number;
  /** 0, 1 or 2, from `CSI > 4 ; n m`. */
  modifyOtherKeys: number;
  /** Mode 1. */
  applicationCursor: boolean;
  /** Mode 2004. */
  bracketedPaste: boolean;
  /** Mode 1004. */
  focusReports: boolean;
  /** Modes 9, 1000, 1002 and 1003. */
  mouseTracking: "none" | "x10" | "click" | "drag" | "any";
  /** The default, then modes 1005, 1006 and 1015. */
  mouseEncoding: "bytes" | "utf8" | "sgr" | "urxvt";
}

/** The modes of a pane that has asked for nothing. */
export const DEFAULT_MODES: Readonly<InputModes> = {
  kittyFlags: 0,
  modifyOtherKeys: 0,
  applicationCursor: false,
  bracketedPaste: false,
  focusReports: false,
  mouseTracking: "none",
  mouseEncoding: "bytes",
};
