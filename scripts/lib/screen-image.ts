import type { IBufferCell, Terminal } from "@xterm/headless";
import { run } from "../../src/shared/process.ts";

export interface ScreenColours {
  foreground: string;
  background: string;
}

export const DARK: ScreenColours = { foreground: "#e6e6e6", background: "#14161b" };
export const LIGHT: ScreenColours = { foreground: "#1f2328", background: "#ffffff" };

const CELL = { width: 9, height: 18 };
const MARGIN = 8;
const BASIC =
  "000000 cd3131 0dbc79 d7ba1d 2472c8 bc3fbc 11a8cd e5e5e5 666666 f14c4c 23d18b f5f543 3b8eea d670d6 29b8db ffffff".split(
    " ",
  );

function paletteColour(index: number): string {
  if (index < 16) return `#${BASIC[index]}`;
  if (index >= 232) return `rgb(${Array(3).fill(8 + (index - 232) * 10)})`;
  return `rgb(${[36, 6, 1].map((place) => Math.floor((index - 16) / place) % 6).map((level) => level && 55 + level * 40)})`;
}

function cellColours(cell: IBufferCell, defaults: ScreenColours): [string, string] {
  const colour = (value: number, rgb: boolean): string =>
    rgb ? `#${value.toString(16).padStart(6, "0")}` : paletteColour(value);
  const ink = cell.isFgDefault() ? defaults.foreground : colour(cell.getFgColor(), cell.isFgRGB());
  const paper = cell.isBgDefault() ? defaults.background : colour(cell.getBgColor(), cell.isBgRGB());
  return cell.isInverse() ? [paper, ink] : [ink, paper];
}

function screenSvg(terminal: Terminal, defaults: ScreenColours): string {
  const buffer = terminal.buffer.active;
  const papers: string[] = [];
  const glyphs: string[] = [];
  for (let row = 0; row < terminal.rows; row++) {
    for (let column = 0; column < terminal.cols; column++) {
      const cell = buffer.getLine(buffer.baseY + row)?.getCell(column);
      if (!cell?.getWidth()) continue;
      const [ink, paper] = cellColours(cell, defaults);
      const [x, y] = [MARGIN + column * CELL.width, MARGIN + row * CELL.height];
      if (paper !== defaults.background) {
        papers.push(
          `<rect x="${x}" y="${y}" width="${CELL.width * cell.getWidth()}" height="${CELL.height}" fill="${paper}"/>`,
        );
      }
      if (!cell.getChars().trim()) continue;
      const style = [
        cell.isBold() && 'font-weight="bold"',
        cell.isItalic() && 'font-style="italic"',
        cell.isDim() && 'opacity="0.6"',
        cell.isUnderline() && 'text-decoration="underline"',
      ].filter(Boolean);
      glyphs.push(
        `<text x="${x}" y="${y + 14}" fill="${ink}" ${style.join(" ")}>${Bun.escapeHTML(cell.getChars())}</text>`,
      );
    }
  }
  const size = `width="${terminal.cols * CELL.width + 2 * MARGIN}" height="${terminal.rows * CELL.height + 2 * MARGIN}"`;
  return `<svg xmlns="http://www.w3.org/2000/svg" ${size} font-family="DejaVu Sans Mono, monospace" font-size="15">
<rect ${size} fill="${defaults.background}"/>${papers.join("")}${glyphs.join("")}</svg>`;
}

/** Draws the visible screen as a PNG. Needs `rsvg-convert` (Debian: librsvg2-bin). */
export async function saveScreenImage(terminal: Terminal, defaults: ScreenColours, path: string): Promise<void> {
  const { code, stderr } = await run(["rsvg-convert", "--output", path], { stdin: screenSvg(terminal, defaults) });
  if (code !== 0) throw new Error(stderr);
}
