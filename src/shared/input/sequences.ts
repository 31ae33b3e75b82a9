import { type InputEvent, type KeyEvent, MOD, type MouseButton, type Reply, type WheelDirection } from "./events.ts";
import {
  BUTTON_CODES,
  KEY_OF_CODE,
  KEY_OF_KEYPAD,
  KEY_OF_LETTER,
  KEY_OF_TILDE,
  MOUSE_MOTION,
  WHEEL_CODES,
} from "./key-codes.ts";
import { chordOf } from "./keys.ts";

const ACTIONS = ["press", "press", "repeat", "release"] as const;
const ALL_MODS = 63;
const CAPS_LOCK = 64;
const MOUSE_MODS = 4 | 8 | 16;
const BUTTONS = new Map(Object.entries(BUTTON_CODES).map(([name, code]) => [code as number, name as MouseButton]));
const WHEELS = new Map(Object.entries(WHEEL_CODES).map(([name, code]) => [code as number, name as WheelDirection]));

function character(code: number | undefined): string | undefined {
  const valid = code && code >= 0x20 && code <= 0x10ffff && (code < 0xd800 || code > 0xdfff);
  return valid ? String.fromCodePoint(code) : undefined;
}

function namedKey(key: string, mods: number, raw: Uint8Array): KeyEvent {
  return { kind: "key", key, mods, action: "press", text: "", form: "legacy", raw };
}

/** One character from a plain terminal. */
export function characterKey(typed: string, raw: Uint8Array): KeyEvent {
  const { key, mods } = chordOf(typed);
  const event = namedKey(key, mods, raw);
  if (typed >= " " && typed !== "\x7f") event.text = typed;
  if (mods === MOD.shift) event.shifted = typed;
  return event;
}

/** `ESC O` and a letter. */
export function ss3Key(letter: string, raw: Uint8Array): InputEvent {
  const key = KEY_OF_LETTER.get(letter);
  return key ? namedKey(key, 0, raw) : { kind: "unknown", raw };
}

/** The button number and one-based cell of a report in any encoding. */
export function mouseEvent(code: number, column: number, row: number, released: boolean, raw: Uint8Array): InputEvent {
  const place = {
    kind: "mouse",
    x: Math.max(0, column - 1),
    y: Math.max(0, row - 1),
    mods: (code & MOUSE_MODS) >> 2,
    raw,
  } as const;
  const number = code & ~(MOUSE_MODS | MOUSE_MOTION);
  const direction = WHEELS.get(number);
  if (direction && !released && !(code & MOUSE_MOTION)) return { ...place, action: "wheel", direction };
  const button = BUTTONS.get(number);
  if (code & MOUSE_MOTION) return { ...place, action: "move", button: button ?? "none" };
  if (!button) return { kind: "reply", reply: { type: "other" }, raw };
  // The older encodings do not say which button came up.
  if (button === "none") return { ...place, action: "release", button: "left" };
  return { ...place, action: released ? "release" : "press", button };
}

/** Kitty's `code:shifted:base ; mods:action ; text`, which also holds xterm's code and modifiers. */
function extendedKey(codes: number[], modifiers: number[], typed: number[], raw: Uint8Array): InputEvent {
  const [code = 0, shiftedCode, baseCode] = codes;
  const state = (modifiers[0] || 1) - 1;
  const keypadTwin = KEY_OF_KEYPAD.get(code);
  const named = KEY_OF_CODE.get(code) ?? keypadTwin;
  const associated = typed.map((point) => character(point) ?? "").join("");
  const own = named ?? character(code) ?? [...associated][0];
  if (own === undefined) return { kind: "unknown", raw };
  // xterm reports the character after Shift, kitty the one before.
  const chord = named ? { key: named, mods: 0 } : chordOf(own);
  const mods = state & ALL_MODS;
  const upper = chord.mods ? own : own.toUpperCase();
  const shifted = mods & MOD.shift && !named ? (character(shiftedCode) ?? upper) : undefined;
  const types = !(mods & ~MOD.shift) && (!named || named.length === 1);
  return {
    ...namedKey(chord.key, mods, raw),
    action: ACTIONS[modifiers[1] ?? 1] ?? "press",
    text: associated || (types ? (shifted ?? (state & CAPS_LOCK ? upper : own)) : ""),
    form: "extended",
    shifted,
    base: character(baseCode),
    keypad: keypadTwin ? code : undefined,
  };
}

function csiReply(body: string): Reply | undefined {
  if (/^\?\d*u$/.test(body)) return { type: "kitty-keyboard" };
  if (/^\?[\d;]*c$/.test(body)) return { type: "device-attributes" };
  if (/^\?997;[12]n$/.test(body)) return { type: "theme", dark: body.endsWith("1n") };
  const cell = /^6;(\d{1,4});(\d{1,4})t$/.exec(body);
  if (cell) return { type: "cell-size", height: Number(cell[1]), width: Number(cell[2]) };
  return /^[?>=]|^[\d;]+(t|n|\$y)$/.test(body) ? { type: "other" } : undefined;
}

/** `body` is all that follows `ESC [`. */
export function csiEvent(body: string, raw: Uint8Array): InputEvent {
  const mouse = /^<(\d{1,3});(-?\d{1,5});(-?\d{1,5})([Mm])$/.exec(body);
  if (mouse) return mouseEvent(Number(mouse[1]), Number(mouse[2]), Number(mouse[3]), mouse[4] === "m", raw);
  if (body === "I" || body === "O") return { kind: "focus", focused: body === "I", raw };
  if (body === "200~") return { kind: "paste", phase: "start", raw };
  if (body === "Z") return namedKey("tab", MOD.shift, raw);
  const reply = csiReply(body);
  if (reply) return { kind: "reply", reply, raw };
  if (!/^[\d:;]*.$/.test(body)) return { kind: "unknown", raw };

  const final = body.slice(-1);
  const [codes = [], modifiers = [], third = []] = body
    .slice(0, -1)
    .split(";")
    .map((field) => field.split(":").map(Number));
  const number = codes[0] ?? 0;
  if (final === "u") return extendedKey(codes, modifiers, third, raw);
  if (final === "~" && number === 27) return extendedKey(third, modifiers, [], raw);
  const key = final === "~" ? KEY_OF_TILDE.get(number) : number <= 1 ? KEY_OF_LETTER.get(final) : undefined;
  if (!key) return { kind: "unknown", raw };
  const mods = ((modifiers[0] || 1) - 1) & ALL_MODS;
  return { ...namedKey(key, mods, raw), action: ACTIONS[modifiers[1] ?? 1] ?? "press" };
}

/** `body` is what lies between `ESC ]` and the terminator. */
export function oscReply(body: string): Reply {
  const match = /^(10|11|4;(\d{1,3}));rgba?:([\da-f]{1,4})\/([\da-f]{1,4})\/([\da-f]{1,4})/i.exec(body);
  if (!match) return { type: "other" };
  const channels = match.slice(3).map((hex) => Math.round((Number.parseInt(hex, 16) * 255) / (16 ** hex.length - 1)));
  const slot = match[1] === "10" ? "foreground" : match[1] === "11" ? "background" : Number(match[2]);
  return { type: "colour", slot, rgb: channels.reduce((rgb, channel) => (rgb << 8) | channel, 0) };
}
