import { BOLD, RGB, type Style } from "./cell.ts";
import { isLight, mix } from "./colour.ts";

export type Tone = "text" | "muted" | "accent" | "good" | "warning" | "danger";

/** A background and the text that reads on it. */
export type Surface = Readonly<Record<Tone | "strong" | "line", Style>>;

export interface Theme {
  /** The terminal's own background. */
  readonly page: Surface;
  /** Bars and dialogs. */
  readonly panel: Surface;
  /** What the pointer is over, and fields. */
  readonly raised: Surface;
  /** The chosen row or tab. */
  readonly chosen: Surface;
  /** Dark on light or the reverse, for the few things that must stand out. */
  readonly solid: Readonly<Record<"accent" | "warning" | "danger", Style>>;
  readonly selection: Style;
  readonly match: Style;
}

const DARK = { text: 0xe4e4e4, muted: 0xa0a4ab, accent: 0x5fd7af, good: 0x87d787, warning: 0xffc75f, danger: 0xff8787 };
const LIGHT = {
  text: 0x1c1c1c,
  muted: 0x585c63,
  accent: 0x00705f,
  good: 0x1a7020,
  warning: 0x875f00,
  danger: 0xbf1f2f,
};

/**
 * A theme for a terminal with that background (0xrrggbb). If it is not known, the theme still reads on any:
 * panels bring their own colours, and the page has only the terminal's text colour and middle tones.
 */
export function themeFor(background: number | undefined): Theme {
  const base = background ?? 0x181818;
  const light = isLight(base);
  const ink = light ? LIGHT : DARK;
  const lifted = (share: number): number => mix(base, light ? 0 : 0xffffff, share);
  const surface = (paper: number | undefined, inks = ink): Surface => {
    const bg = paper === undefined ? 0 : RGB | paper;
    const on = (colour: number): Style => ({ fg: RGB | colour, bg });
    const text = paper === undefined ? { fg: 0, bg } : on(inks.text);
    return {
      text,
      strong: { fg: text.fg | BOLD, bg },
      muted: on(inks.muted),
      line: on(mix(paper ?? base, inks.text, 0.32)),
      accent: on(inks.accent),
      good: on(inks.good),
      warning: on(inks.warning),
      danger: on(inks.danger),
    };
  };
  const middle = { ...ink, muted: 0x808080, accent: 0x00a087, good: 0x30a030, warning: 0xb88700, danger: 0xe04848 };
  const solid = (paper: number): Style => ({ fg: RGB | BOLD | (light ? 0xffffff : 0x101010), bg: RGB | paper });
  return {
    page: surface(undefined, background === undefined ? middle : ink),
    panel: surface(lifted(0.07)),
    raised: surface(lifted(0.13)),
    chosen: surface(lifted(0.19)),
    solid: { accent: solid(ink.accent), warning: solid(ink.warning), danger: solid(ink.danger) },
    selection: { fg: RGB | ink.text, bg: RGB | (light ? 0xafd7ff : 0x2a5a8a) },
    match: { fg: RGB | ink.text, bg: RGB | (light ? 0xffe787 : 0x5f5f00) },
  };
}
