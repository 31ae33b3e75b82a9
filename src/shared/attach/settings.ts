import { type Chord, chord, parseKey } from "../input/keys.ts";
import type { Capabilities, Keys } from "../protocol/messages/attach.ts";
import { cleanLine } from "../text.ts";

export type Env = Readonly<Record<string, string | undefined>>;

/** Terminals that draw 24-bit colour and styled underlines; tmux converts them for the terminal beyond it. */
const MODERN = /kitty|ghostty|foot|alacritty|wezterm|iterm|vscode|contour|rio|tmux/;

/** All that the environment says of which terminal this is, in lower case. */
export function identity(env: Env): string {
  return [env.TERM, env.TERM_PROGRAM, env.LC_TERMINAL].join(" ").toLowerCase();
}

/** These print the sequences that they do not know. */
export function isPrimitive(env: Env): boolean {
  return /^(linux|dumb|vt\d+)/.test(env.TERM ?? "");
}

/** From the environment alone, so that the first frame waits for no answer from the terminal. */
export function detectCapabilities(env: Env): Capabilities {
  const name = identity(env);
  const capable = !isPrimitive(env);
  const modern = MODERN.test(name) || Boolean(env.VTE_VERSION || env.WT_SESSION);
  const forced = (key: string, detected: boolean): boolean => {
    const value = env[`JACKIN_ATTACH_${key}`]?.trim();
    return value === "1" || (value !== "0" && detected);
  };
  const pointer = (Boolean(env.TERM_PROGRAM) || /ghostty|kitty|foot/.test(name)) && !name.includes("warp");
  return {
    trueColour: forced("TRUECOLOR", modern || /truecolor|24bit|-direct/i.test(`${env.COLORTERM} ${name}`)),
    sync: forced("SYNC", capable),
    hyperlinks: forced("OSC8", capable),
    underlineStyle: forced("UNDERLINE_STYLE", modern),
    pointerShapes: forced("POINTER_SHAPES", capable && pointer),
  };
}

/** The environment wins over the configuration. A value that is no key is passed over, with a warning. */
export function resolveKeys(
  env: Env,
  configured: { paletteKey?: string | undefined; prefix?: string | undefined },
  warn: (text: string) => void,
): Keys {
  const pick = (name: string, values: (string | undefined)[], fallback: Chord | null): Chord | null => {
    for (const value of values) {
      if (!value?.trim()) continue;
      if (/^(none|off)$/i.test(value.trim())) return null;
      const key = parseKey(value);
      if (key) return key;
      warn(`The ${name} "${cleanLine(value, 40)}" is not a key, so it is ignored. Write it like C-b, or none.`);
    }
    return fallback;
  };
  return {
    palette: pick("palette key", [env.JACKIN_PALETTE_KEY, configured.paletteKey], chord("C-\\")),
    prefix: pick("prefix", [env.JACKIN_PREFIX, configured.prefix], null),
  };
}
