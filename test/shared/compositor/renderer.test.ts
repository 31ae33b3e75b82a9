import { expect, test } from "bun:test";
import * as fc from "fast-check";
import { COLOUR_MODE, RGB } from "../../../src/shared/compositor/cell.ts";
import { Grid } from "../../../src/shared/compositor/grid.ts";
import { Renderer } from "../../../src/shared/compositor/renderer.ts";
import { themeFor } from "../../../src/shared/compositor/theme.ts";
import { OuterScreen } from "../../support/outer-screen.ts";

const PLAIN_TERMINAL = { truecolor: false, sync: false, hyperlinks: false, underlineStyles: false };

function rig(cols: number, rows: number, widthOf?: (code: number) => 0 | 1 | 2) {
  const [grid, renderer] = [new Grid(cols, rows), new Renderer(PLAIN_TERMINAL)];
  const screen = new OuterScreen(cols, rows, widthOf);
  return { grid, screen, draw: () => screen.show(renderer.frame(grid)) };
}

test("an unchanged grid costs nothing, and a changed cell only itself", () => {
  const { grid, draw } = rig(40, 5);
  grid.text(0, 2, "some text");
  draw();
  grid.text(0, 2, "some text");
  expect(draw()).toBe("");
  grid.text(0, 2, "some next");
  expect(draw()).toBe("\x1b[3;6Hn");
});

test.each([1, -2])("rows that moved by %d are scrolled, not drawn again", (by) => {
  const { grid, screen, draw } = rig(80, 30);
  for (const first of [100, 100 + by]) {
    grid.clear();
    grid.text(0, 0, "top");
    for (let y = 1; y < 29; y++) grid.text(0, y, Bun.SHA256.hash(String(first + y), "hex"));
    grid.text(0, 29, "bottom");
    const frame = draw();
    expect(screen.difference(grid)).toBeUndefined();
    if (first !== 100) expect(frame.length).toBeLessThan(64 * Math.abs(by) + 40);
  }
});

test("without 24-bit colour, each colour becomes the nearest of 256", () => {
  const { grid, draw } = rig(10, 1);
  grid.text(0, 0, "x", { fg: RGB | 0xff8701, bg: RGB | 0x303132 });
  expect(draw()).toContain("\x1b[38;5;208;48;5;236mx");
});

const isInvisible = (code: number) => code === 0x200d || code === 0xfe0f || code === 0x301;
const isHan = (code: number) => code >= 0x4e00 && code <= 0x9fff;
const TERMINALS = {
  "draws emoji narrow": (code: number) => (isInvisible(code) ? 0 : isHan(code) ? 2 : 1),
  "draws each part of a sequence, and every symbol, wide": (code: number) => (code > 0x2600 ? 2 : 1),
};

test.each(Object.entries(TERMINALS))("text and borders stay in place in a terminal that %s", (_name, widthOf) => {
  const line = fc.array(fc.constantFrom("a", "bc", " ", "😀", "👨‍👩‍👧", "🇳🇴", "❤️", "✔", "日", "e\u0301"), {
    maxLength: 12,
  });
  const property = fc.property(fc.array(fc.tuple(line, line), { minLength: 3 }), (frames) => {
    const { grid, screen, draw } = rig(21, 1, widthOf);
    for (const [left, right] of frames) {
      grid.clear();
      grid.text(0, 0, left.join(""), undefined, 10);
      grid.text(10, 0, `│${right.join("")}`);
      draw();
      for (let x = 0; x < grid.cols; x++) {
        const [wanted, shown] = [grid.textAt(x, 0), screen.cell(x, 0).getChars() || " "];
        if (/^[a-c │日]$/.test(wanted)) expect(shown).toBe(wanted);
        else expect(shown).not.toMatch(/[a-c│日]/);
      }
    }
  });
  fc.assert(property, { seed: 1, numRuns: 60 });
});

test("a wide character that is cut in two leaves a blank", () => {
  const { grid, screen, draw } = rig(8, 1);
  grid.text(0, 0, "日本語語");
  grid.text(1, 0, "ab");
  draw();
  expect(screen.lines()).toEqual([" ab 語語"]);
});

function contrast(...colours: number[]): number {
  const [low, high] = colours
    .map((colour) => [16, 8, 0].map((shift) => (((colour >> shift) & 255) / 255) ** 2.2))
    .map(([red, green, blue]) => 0.2126 * red + 0.7152 * green + 0.0722 * blue + 0.05)
    .sort((a, b) => a - b);
  return high / low;
}

test.each([0x000000, 0x282a36, 0x002b36, 0xffffff, 0xfdf6e3])(
  "the theme for background %d is legible",
  (background) => {
    const { page, panel, raised, chosen, solid, selection, match } = themeFor(background);
    const texts = [page, panel, raised, chosen].flatMap(({ line: _line, ...tones }) => Object.values(tones));
    for (const { fg, bg } of [...texts, ...Object.values(solid), selection, match]) {
      if (fg & COLOUR_MODE) expect(contrast(fg, bg || background)).toBeGreaterThan(3);
    }
  },
);
