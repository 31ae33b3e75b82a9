import { type InputModes, type KeyEvent, MOD } from "./events.ts";
import { CODE_OF, controlByte, isCharacter, LETTER_OF, TILDE_OF } from "./key-codes.ts";

export const KITTY = { disambiguate: 1, eventTypes: 2, alternates: 4, allKeys: 8, text: 16 } as const;
const ACTION_SUFFIX = { press: "", repeat: ":2", release: ":3" } as const;
const PLAIN = new Map(Object.entries({ enter: "\r", tab: "\t", backspace: "\x7f", escape: "\x1b" }));
const LEGACY_MODS = MOD.shift | MOD.alt | MOD.ctrl;

function codePoint(character: string | undefined): number | undefined {
  return character?.codePointAt(0);
}

function shiftedCharacter({ key, mods, shifted, base }: KeyEvent): string {
  // Ctrl+C must interrupt on a Cyrillic keyboard too.
  if (mods & MOD.ctrl && base && key > "~") return base;
  return mods & MOD.shift ? (shifted ?? key.toUpperCase()) : key;
}

/** Arrows, function keys and their like, which carry modifiers the same way in every protocol. */
function functionKey({ key, mods }: KeyEvent, modes: InputModes): string | undefined {
  const letter = LETTER_OF.get(key);
  if (letter) {
    if (mods) return `\x1b[1;${mods + 1}${letter}`;
    return (modes.applicationCursor || letter >= "P" ? "\x1bO" : "\x1b[") + letter;
  }
  const number = TILDE_OF.get(key);
  return number === undefined ? undefined : `\x1b[${number}${mods ? `;${mods + 1}` : ""}~`;
}

function legacy(event: KeyEvent): string {
  const { key, mods } = event;
  if (event.text) return event.text;
  // A plain terminal keeps Command and Super chords to itself; typing the bare letter would be wrong.
  if (mods & MOD.super) return "";
  const escaped = mods & (MOD.alt | MOD.meta) ? "\x1b" : "";
  if (key === "tab" && mods & MOD.shift) return `${escaped}\x1b[Z`;
  if (key === "backspace" && mods & MOD.ctrl) return `${escaped}\b`;
  // A line feed adds a line in the agents, and is Enter to a shell.
  if (key === "enter" && mods === MOD.shift) return "\n";
  if (!isCharacter(key)) return PLAIN.has(key) ? escaped + PLAIN.get(key) : "";
  const character = shiftedCharacter(event);
  const control = mods & MOD.ctrl ? (controlByte(character) ?? controlByte(key)) : undefined;
  return escaped + (control === undefined ? character : String.fromCharCode(control));
}

/** xterm's level 2 reports every chord; level 1 only those that have no bytes of their own. */
function modifiedOtherKey(event: KeyEvent, level: number): string | undefined {
  const { key, mods } = event;
  if (level === 0 || mods === 0 || (key === "tab" && mods === MOD.shift)) return undefined;
  if (event.text && !(key === " " && level === 2)) return undefined;
  if (!isCharacter(key) && !PLAIN.has(key)) return undefined;
  const wellKnown = isCharacter(key)
    ? !(mods & MOD.ctrl) || controlByte(shiftedCharacter(event)) !== undefined
    : mods === MOD.alt || key === "backspace";
  if (level === 1 && wellKnown) return undefined;
  return `\x1b[27;${mods + 1};${CODE_OF.get(key) ?? codePoint(shiftedCharacter(event))}~`;
}

function kitty(event: KeyEvent, modes: InputModes): string | undefined {
  const { key, mods, text } = event;
  const flags = modes.kittyFlags;
  const action = flags & KITTY.eventTypes ? ACTION_SUFFIX[event.action] : "";
  const released = event.action === "release";
  if (!(flags & KITTY.allKeys)) {
    if (text && !released) return text;
    // These three stay plain, so that `reset` can be typed after a crash.
    if (!mods && !event.keypad && key !== "escape" && PLAIN.has(key)) return released ? "" : PLAIN.get(key);
    if (/^(left|right|level).|lock$/.test(key)) return "";
    if (!(flags & KITTY.disambiguate) && !action && !(mods & ~LEGACY_MODS)) return undefined;
  }
  const typed = flags & KITTY.allKeys && flags & KITTY.text && !released ? [...text].map(codePoint).join(":") : "";
  const tail = (mods || action ? `;${mods + 1}${action}` : typed && ";") + (typed && `;${typed}`);
  const code = event.keypad ?? CODE_OF.get(key) ?? (isCharacter(key) ? codePoint(key) : undefined);
  if (code === undefined) {
    // `CSI R` would read as a cursor position report.
    const letter = key === "f3" ? undefined : LETTER_OF.get(key);
    return letter ? `\x1b[${tail && "1"}${tail}${letter}` : `\x1b[${TILDE_OF.get(key)}${tail}~`;
  }
  const shifted = mods & MOD.shift ? codePoint(event.shifted) : undefined;
  const alternates = flags & KITTY.alternates ? `:${shifted ?? ""}:${codePoint(event.base) ?? ""}` : "";
  return `\x1b[${code}${alternates.replace(/:+$/, "")}${tail}u`;
}

/** A key as the pane asked for it. Bytes, rather than a string, are the terminal's own. */
export function encodeKey(event: KeyEvent, modes: InputModes): string | Uint8Array {
  if (event.action === "release" && !(modes.kittyFlags & KITTY.eventTypes)) return "";
  // A plain terminal sends these for a key bound to "add a line" and for Backspace too, so they are no sure chords.
  const ambiguous = event.form === "legacy" && (event.raw[0] === 0x0a || event.raw[0] === 0x08);
  if (ambiguous) return event.raw;
  const asked = modes.kittyFlags ? kitty(event, modes) : modifiedOtherKey(event, modes.modifyOtherKeys);
  if (asked !== undefined) return asked;
  // A function key is rewritten as TERM in the pane describes it; any other plain key is already right.
  return functionKey(event, modes) ?? (event.form === "legacy" ? event.raw : legacy(event));
}
