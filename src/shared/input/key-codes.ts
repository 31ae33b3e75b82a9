/** How keys without a character are written: `CSI 1 ; mods LETTER`, `CSI NUMBER ; mods ~` or `CSI CODE ; mods u`. */

function invert<K, V>(map: ReadonlyMap<K, V>): Map<V, K> {
  return new Map([...map].map(([key, value]) => [value, key]));
}

function numbered(first: number, names: string): [string, number][] {
  return names.split(" ").map((name, index) => [name, first + index]);
}

export const LETTER_OF: ReadonlyMap<string, string> = new Map(
  Object.entries({ up: "A", down: "B", right: "C", left: "D", begin: "E", end: "F", home: "H" }).concat(
    Object.entries({ f1: "P", f2: "Q", f3: "R", f4: "S" }),
  ),
);
export const KEY_OF_LETTER: ReadonlyMap<string, string> = invert(LETTER_OF);

export const TILDE_OF: ReadonlyMap<string, number> = new Map([
  ...numbered(2, "insert delete"),
  ...numbered(5, "pageup pagedown"),
  ...numbered(11, "f1 f2 f3 f4 f5"),
  ...numbered(17, "f6 f7 f8 f9 f10"),
  ...numbered(23, "f11 f12 f13 f14"),
  ...numbered(28, "f15 menu"),
  ...numbered(31, "f17 f18 f19 f20"),
]);
// The Linux console, tmux and rxvt each have their own Home and End.
export const KEY_OF_TILDE: ReadonlyMap<number, string> = invert(TILDE_OF)
  .set(1, "home")
  .set(4, "end")
  .set(7, "home")
  .set(8, "end")
  .set(57427, "begin");

export const CODE_OF: ReadonlyMap<string, number> = new Map([
  ...Object.entries({ tab: 9, enter: 13, escape: 27, backspace: 127 }),
  ...numbered(57358, "capslock scrolllock numlock printscreen pause menu"),
  ...Array.from({ length: 23 }, (_, index): [string, number] => [`f${13 + index}`, 57376 + index]),
  ...numbered(57428, "play mediapause playpause reverse stop fastforward rewind nexttrack previoustrack record"),
  ...numbered(57438, "volumedown volumeup mute leftshift leftctrl leftalt leftsuper lefthyper leftmeta"),
  ...numbered(57447, "rightshift rightctrl rightalt rightsuper righthyper rightmeta level3shift level5shift"),
]);
export const KEY_OF_CODE: ReadonlyMap<number, string> = invert(CODE_OF).set(8, "backspace");

export const KEY_OF_KEYPAD: ReadonlyMap<number, string> = invert(
  new Map(
    numbered(
      57399,
      "0 1 2 3 4 5 6 7 8 9 . / * - + enter = , left right up down pageup pagedown home end insert delete begin",
    ),
  ),
);

/** The low bits of a mouse report's button number. */
export const BUTTON_CODES = { left: 0, middle: 1, right: 2, none: 3, back: 128, forward: 129 } as const;
export const WHEEL_CODES = { up: 64, down: 65, left: 66, right: 67 } as const;
export const MOUSE_MOTION = 32;

export const PASTE_START: Buffer = Buffer.from("\x1b[200~");
export const PASTE_END: Buffer = Buffer.from("\x1b[201~");

/** Whether a key is one character, rather than a name. */
export function isCharacter(key: string): boolean {
  return key.length === 1 || (key.length === 2 && (key.codePointAt(0) ?? 0) > 0xffff);
}

const CONTROL_ALIASES = new Map(
  Object.entries({
    " ": 0,
    "2": 0,
    "3": 27,
    "4": 28,
    "5": 29,
    "6": 30,
    "~": 30,
    "7": 31,
    "/": 31,
    "-": 31,
    "8": 127,
    "?": 127,
  }),
);

/** The byte that Ctrl makes of a character on a plain terminal, if it makes one. */
export function controlByte(character: string): number | undefined {
  const code = character.codePointAt(0) ?? 0;
  return CONTROL_ALIASES.get(character) ?? (code >= 0x40 && code <= 0x7d ? code & 0x1f : undefined);
}
