import { expect, test } from "bun:test";
import * as fc from "fast-check";
import { Screen } from "../../../src/capsule/panes/screen.ts";
import { compare, textOf } from "../../../src/capsule/ui/text/lines.ts";
import { readingsOn, tokenAt } from "../../../src/capsule/ui/text/tokens.ts";
import { ManualClock } from "../../support/manual-clock.ts";

function screenWith(text: string, cols: number) {
  const screen = new Screen({ cols, rows: 24, clock: new ManualClock(), palette: () => ({}) });
  screen.feed(Buffer.from(text));
  return screen;
}

const PIECES = [
  "https://",
  "mailto:",
  "a.test/",
  "src/long-name",
  "?q=%20&",
  "](",
  "\r\n",
  "\r\n  ",
  "日本",
  "👍🏽",
  "é",
];
const noise = fc
  .array(fc.oneof(fc.constantFrom(...PIECES), fc.constantFrom(..."()[]{}<>\"'`\\.,:;! │/")), { maxLength: 40 })
  .map((all) => all.join(""));
const bare = (text: string) => text.replace(/[\s│]/g, "");

test("on any screen, a token holds the cell that was asked about, and its text is what its range shows", () => {
  let found = 0;
  const property = fc.property(noise, fc.integer({ min: 4, max: 44 }), (text, cols) => {
    const pane = screenWith(text, cols);
    for (let line = 0; line < 6; line++) {
      const readingsIn = readingsOn(pane, line);
      for (let column = 0; column < cols; column++) {
        for (const { kind, text, range } of readingsIn(column)) {
          found++;
          const held = compare(range.start, { line, column }) <= 0 && compare({ line, column }, range.end) <= 0;
          // Only quotes and punctuation that were trimmed from a word lie outside it.
          if (!held) expect([kind, pane.line(line).cells[column]]).toEqual(["word", expect.stringMatching(/["'`.:?]/)]);
          expect(bare(textOf(pane, range))).toBe(bare(text));
          if (kind === "url") expect(text).toMatch(/^(https:\/\/|mailto)[^\s"<>]*$/);
        }
      }
    }
  });
  fc.assert(property, { seed: 1, numRuns: Number(process.env.FUZZ_RUNS ?? 60) });
  expect(found).toBeGreaterThan(500);
});

test("a URL is found whole from any of its cells, whatever surrounds it and wherever it wraps", () => {
  const url = fc.stringMatching(/^[a-z/?=&%.-]{0,30}(\([a-z]\))?[a-z]$/).map((rest) => `https://a.test/${rest}`);
  const around = fc.constantFrom(["", "."], ["(", "),"], ["<", ">"], ["'", "'!"], ["[see](", ")"], ["│", "│"]);
  const property = fc.property(
    url,
    around,
    fc.integer({ min: 8, max: 60 }),
    fc.nat(),
    (url, [left, right], cols, n) => {
      const pane = screenWith(`go ${left}${url}${right} on`, cols);
      const cell = `go ${left}`.length + (n % url.length);
      expect(tokenAt(pane, { line: Math.floor(cell / cols), column: cell % cols })).toMatchObject({
        kind: "url",
        text: url,
      });
    },
  );
  fc.assert(property, { seed: 2, numRuns: Number(process.env.FUZZ_RUNS ?? 100) });
});
