import { type KeyEvent, MOD } from "./events.ts";
import { CODE_OF, controlByte, isCharacter, LETTER_OF, TILDE_OF } from "./key-codes.ts";

/** A key with its modifiers, as a binding names it. Every KeyEvent is one. */
export type Chord = Pick<KeyEvent, "key" | "mods">;

const MODIFIERS = new Map<string, number>([
  ...["c", "ctrl", "control"].map((name) => [name, MOD.ctrl] as const),
  ...["m", "a", "alt", "meta", "opt", "option"].map((name) => [name, MOD.alt] as const),
  ...["s", "shift"].map((name) => [name, MOD.shift] as const),
  ...["super", "cmd"].map((name) => [name, MOD.super] as const),
]);
const ALIASES = new Map(
  Object.entries({ space: " ", esc: "escape", return: "enter", pgup: "pageup", pgdn: "pagedown", del: "delete" }),
);
const LABELS = new Map(
  Object.entries({
    " ": "Space",
    escape: "Esc",
    pageup: "PgUp",
    pagedown: "PgDn",
    up: "↑",
    down: "↓",
    left: "←",
    right: "→",
  }),
);
const NAMED_BYTES = new Map(
  [9, 13, 27, 127].map((code, index) => [code, ["tab", "enter", "escape", "backspace"][index]]),
);

/** The chord that a plain terminal means by one character, control characters included. */
export function chordOf(character: string): Chord {
  const code = character.codePointAt(0) ?? 0;
  const named = NAMED_BYTES.get(code);
  if (named) return { key: named, mods: 0 };
  if (code < 0x20) return { key: code === 0 ? " " : String.fromCharCode(code + 0x40).toLowerCase(), mods: MOD.ctrl };
  const lower = character.toLowerCase();
  return lower !== character && isCharacter(lower) ? { key: lower, mods: MOD.shift } : { key: character, mods: 0 };
}

/** Reads `C-\`, `Ctrl+B`, `M-S-Up`, `C-space`, `F12`, `0x1c` or one character. Nothing if it is none of these. */
export function parseKey(typed: string): Chord | undefined {
  let rest = typed === " " ? typed : typed.trim();
  if (/^0x[0-7]?[\da-f]$/i.test(rest)) return chordOf(String.fromCharCode(Number(rest)));
  let mods = 0;
  for (let match = /^([a-z]+) *[-+] *(.+)$/i.exec(rest); match; match = /^([a-z]+) *[-+] *(.+)$/i.exec(rest)) {
    const bit = MODIFIERS.get(match[1]?.toLowerCase() ?? "");
    if (!bit) return undefined;
    mods |= bit;
    rest = match[2] ?? "";
  }
  if (isCharacter(rest)) {
    // `C-B` is how people write Ctrl+b, not Ctrl+Shift+b.
    const chord = chordOf(mods ? rest.toLowerCase() : rest);
    return { key: mods & MOD.ctrl && rest === "@" ? " " : chord.key, mods: mods | chord.mods };
  }
  const key = ALIASES.get(rest.toLowerCase()) ?? rest.toLowerCase();
  return key === " " || LETTER_OF.has(key) || TILDE_OF.has(key) || CODE_OF.has(key) ? { key, mods } : undefined;
}

/** A binding that is written in the source. */
export function chord(text: string): Chord {
  const parsed = parseKey(text);
  if (!parsed) throw new Error(`"${text}" is not a key`);
  return parsed;
}

/** Whether the event presses this chord, in whichever encoding and keyboard layout. A release never does. */
export function matchesKey(event: KeyEvent, { key, mods }: Chord): boolean {
  if (event.action === "release") return false;
  if (event.mods === mods && (event.key === key || (!event.text && event.base === key && event.key > "~"))) return true;
  // `%` and `Ctrl+_` come with or without Shift, depending on the protocol.
  const symbol = event.mods & MOD.shift && event.shifted && event.shifted.toLowerCase() === event.shifted;
  if (symbol && event.shifted === key && (event.mods & ~MOD.shift) === mods) return true;
  // A plain terminal has one byte for Ctrl+/ and Ctrl+_. Enter, Tab, Esc and Backspace are never taken for chords.
  const plainControl = event.form === "legacy" && event.mods === MOD.ctrl && event.raw.length === 1;
  return plainControl && mods === MOD.ctrl && isCharacter(key) && controlByte(key) === event.raw[0];
}

/** For hints and help: `Ctrl+\`, `Alt+Shift+↑`, `Enter`, `c`. */
export function keyName({ key, mods }: Chord): string {
  const label = LABELS.get(key) ?? (isCharacter(key) && !mods ? key : key.charAt(0).toUpperCase() + key.slice(1));
  if (mods === MOD.shift && key !== " " && isCharacter(key)) return label;
  const held = (["Ctrl", "Alt", "Shift", "Super"] as const).filter(
    (name) => mods & MOD[name.toLowerCase() as Lowercase<typeof name>],
  );
  return [...held, label].join("+");
}

/** The press of a chord, to send to a pane through `encodeInput`. */
export function pressOf({ key, mods }: Chord): KeyEvent {
  const shifted = mods & MOD.shift && isCharacter(key) ? key.toUpperCase() : undefined;
  const text = isCharacter(key) && !(mods & ~MOD.shift) ? (shifted ?? key) : "";
  return { kind: "key", key, mods, action: "press", text, form: "extended", shifted, raw: new Uint8Array() };
}
