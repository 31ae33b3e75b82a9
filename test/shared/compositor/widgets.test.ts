import { expect, test } from "bun:test";
import { Grid } from "../../../src/shared/compositor/grid.ts";
import { truncate } from "../../../src/shared/compositor/measure.ts";
import { themeFor } from "../../../src/shared/compositor/theme.ts";
import { Confirm } from "../../../src/shared/compositor/widgets/confirm.ts";
import { DialogStack } from "../../../src/shared/compositor/widgets/dialog-stack.ts";
import { Info } from "../../../src/shared/compositor/widgets/info.ts";
import { List } from "../../../src/shared/compositor/widgets/list.ts";
import { Prompt } from "../../../src/shared/compositor/widgets/prompt.ts";
import { InputDecoder } from "../../../src/shared/input/decode.ts";

function rig(cols = 40, rows = 13) {
  const dialogs = new DialogStack();
  const type = (...reads: string[]): void => {
    const decoder = new InputDecoder();
    for (const event of reads.flatMap((read) => [...decoder.push(Buffer.from(read)), ...decoder.flush()])) {
      dialogs.input(event);
    }
  };
  const text = (): string => {
    const grid = new Grid(cols, rows);
    dialogs.draw(grid, { x: 0, y: 0, cols, rows }, themeFor(undefined));
    const row = (y: number) => Array.from({ length: cols }, (_, x) => grid.textAt(x, y)).join("");
    return Array.from({ length: rows }, (_, y) => row(y)).join("\n");
  };
  return { dialogs, type, text };
}

test("a field edits by graphemes and words, and a refused value stays to be mended", () => {
  const { dialogs, type, text } = rig();
  const values = [];
  const check = (value: string) => (value.startsWith("/") ? undefined : "Not a full path.");
  dialogs.push(new Prompt({ title: "Path", initial: "src/old", check, submit: (value) => values.push(value) }));
  type("\x17", "né🇳🇴", "\x7f", "w", "\r");
  expect(text()).toMatch(/src\/néw[\s\S]*Not a full path/);
  type("\x01", "/", "\r");
  expect([values, dialogs.top]).toEqual([["/src/néw"], undefined]);
});

test("a secret is never drawn", () => {
  const { dialogs, type, text } = rig();
  dialogs.push(new Prompt({ title: "Key", secret: true, submit() {} }));
  type("abc");
  expect(text()).toMatch(/ ••• /);
});

test("a long list scrolls to its choice, and its filter puts the closest label first", () => {
  const { dialogs, type, text } = rig();
  const labels = [...Array.from({ length: 50 }, (_, index) => `Reopen ${index}`), "Open link", "Open"];
  dialogs.push(new List({ title: "Pick", items: labels.map((label) => ({ label, run() {} })) }));
  type("\x1b[A");
  expect(text()).toMatch(/Open link[\s\S]*› Open /);
  type("OPEN");
  expect(text()).toMatch(/› Open [\s\S]*Open link[\s\S]*Reopen 0/);
  type("x", "\r");
  expect(text()).toContain("Nothing matches");
});

test("a question that needs an answer outlives the dialogs that it opens, until one is chosen", () => {
  const { dialogs, type } = rig();
  const log = [];
  const items = [
    { label: "Inspect", run: () => dialogs.push(new Info({ title: "Changes", rows: [{ value: "a.txt" }] })) },
    { label: "Discard", run: () => dialogs.push(new Confirm({ title: "Sure?", yes: () => log.push("discard") })) },
  ];
  const question = new List({ title: "Unsaved", items, filter: false, dismissed: () => log.push("keep") });
  dialogs.push(question);
  type("\r", "q", "\x1b[B", "\r", "n");
  expect([dialogs.top, log]).toEqual([question, []]);
  type("\r", "y");
  expect([dialogs.top, log]).toEqual([undefined, ["discard"]]);
  dialogs.push(question);
  type("\x1b");
  expect(log).toEqual(["discard", "keep"]);
});

test("text is cut by cells, never inside a grapheme", () => {
  expect([truncate("日本語です", 6), truncate("a/👨‍👩‍👧/b", 5, "start"), truncate("fits", 4)]).toEqual([
    "日本…",
    "…👨‍👩‍👧/b",
    "fits",
  ]);
});
