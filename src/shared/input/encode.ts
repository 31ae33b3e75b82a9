import { encodeKey } from "./encode-key.ts";
import { type InputEvent, type InputModes, MOD, type MouseEvent } from "./events.ts";
import { BUTTON_CODES, MOUSE_MOTION, PASTE_END, PASTE_START, WHEEL_CODES } from "./key-codes.ts";

const NOTHING = new Uint8Array();
const LARGEST = { bytes: 255, utf8: 2047 } as const;

function isTracked(event: MouseEvent, tracking: InputModes["mouseTracking"]): boolean {
  if (tracking === "none") return false;
  if (tracking === "x10") return event.action === "press";
  return event.action !== "move" || tracking === "any" || (tracking === "drag" && event.button !== "none");
}

function encodeMouse(event: MouseEvent, { mouseTracking, mouseEncoding }: InputModes): Uint8Array {
  if (!isTracked(event, mouseTracking)) return NOTHING;
  const released = event.action === "release";
  // Only SGR can say which button was released.
  const button =
    event.action === "wheel"
      ? WHEEL_CODES[event.direction]
      : BUTTON_CODES[released && mouseEncoding !== "sgr" ? "none" : event.button];
  const mods = mouseTracking === "x10" ? 0 : (event.mods & (MOD.shift | MOD.alt | MOD.ctrl)) << 2;
  const code = button + mods + (event.action === "move" ? MOUSE_MOTION : 0);
  const [x, y] = [Math.max(0, event.x) + 1, Math.max(0, event.y) + 1];
  if (mouseEncoding === "sgr") return Buffer.from(`\x1b[<${code};${x};${y}${released ? "m" : "M"}`);
  if (mouseEncoding === "urxvt") return Buffer.from(`\x1b[${code + 32};${x};${y}M`);
  const values = [code, x, y].map((value) => Math.min(value + 32, LARGEST[mouseEncoding]));
  return Buffer.from(`\x1b[M${String.fromCharCode(...values)}`, mouseEncoding === "utf8" ? "utf8" : "latin1");
}

/**
 * The bytes to write to a pane with these modes; none if it did not ask for such events.
 * Encode all of a paste with the modes of its start, so that its brackets match.
 */
export function encodeInput(event: InputEvent, modes: InputModes): Uint8Array {
  switch (event.kind) {
    case "key": {
      const encoded = encodeKey(event, modes);
      return typeof encoded === "string" ? Buffer.from(encoded) : encoded;
    }
    case "mouse":
      return encodeMouse(event, modes);
    case "paste":
      return event.phase === "data" || modes.bracketedPaste ? event.raw : NOTHING;
    case "focus":
      return encodeFocus(event.focused, modes);
    case "reply":
      return NOTHING;
    case "unknown":
      return event.raw;
  }
}

export function encodeFocus(focused: boolean, modes: InputModes): Uint8Array {
  return modes.focusReports ? Buffer.from(focused ? "\x1b[I" : "\x1b[O") : NOTHING;
}

/** Text as one whole paste. It cannot end its own brackets early. */
export function encodePaste(text: string, modes: InputModes): Uint8Array {
  if (!modes.bracketedPaste) return Buffer.from(text);
  return Buffer.concat([PASTE_START, Buffer.from(text.replaceAll(PASTE_END.toString(), "\u241b[201~")), PASTE_END]);
}
