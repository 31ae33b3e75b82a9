import { type Env, isPrimitive } from "./settings.ts";

// Clicks, drags, motion, SGR reports, focus, bracketed paste and theme changes.
const REPORTS = [1000, 1002, 1003, 1006, 1004, 2004, 2031];
const PALETTE = Array.from({ length: 16 }, (_, index) => `\x1b]4;${index};?\x1b\\`).join("");

export const ASK_CELL_SIZE = "\x1b[16t";
/** Every terminal answers this, and in order, so its answer is the last. */
export const ASK_ATTRIBUTES = "\x1b[c";

function reports(end: "h" | "l"): string {
  return REPORTS.map((mode) => `\x1b[?${mode}${end}`).join("");
}

export const STOP_REPORTS: string = reports("l");

export function askColours(env: Env): string {
  return isPrimitive(env) ? "" : `\x1b]10;?\x1b\\\x1b]11;?\x1b\\${PALETTE}`;
}

/** Changes the kitty flags that `enter` pushed. */
export function keyFlags(releases: boolean): string {
  return `\x1b[=${releases ? 7 : 5}u`;
}

/** What takes the terminal over, and what gives it back whatever a frame left half done. */
export function modeSequences(env: Env): { enter: string; leave: string } {
  const alternate = (end: string): string => (env.JACKIN_HOST_ALT_SCREEN ? "" : `\x1b[?1049${end}`);
  const extra = (sequence: string): string => (isPrimitive(env) ? "" : sequence);
  // Both key protocols are asked for unprobed: kitty's wins where both exist. Its stack belongs to one screen.
  // The closing SGR undoes what a terminal without modifyOtherKeys makes of that request.
  return {
    enter: `${extra("\x1b[22;0t")}${alternate("h")}\x1b[?7l${reports("h")}${extra("\x1b[>4;2m\x1b[>5u\x1b[?u")}\x1b[m`,
    leave:
      `${extra("\x1b[<u\x1b[>4m\x1b]8;;\x1b\\\x1b[0 q")}${STOP_REPORTS}` +
      `\x1b[r\x1b[m\x1b[?7h\x1b[?2026l${alternate("l")}\x1b[?25h${extra("\x1b[23;0t")}`,
  };
}
