import { expect, test } from "bun:test";
import { numbered, UiRig } from "../../support/ui-rig.ts";

const MOUSE_ON = "\x1b[?1003h\x1b[?1006h";
const copies = (rig: UiRig) => rig.emitted("copy").map(({ text }) => text);
const isLit = (rig: UiRig, { x, y }) => !rig.screen.cell(x, y).isBgDefault();

test("INV-D9: a modified click goes to a pane that uses the mouse, and a hover over a URL does not", async () => {
  const rig = await UiRig.start();
  const taken = [];
  rig.ui.modifiedClicks.push((_pane, position) => taken.push(position) > 0);
  await rig.print(`see https://example.com/a now${MOUSE_ON}`);
  await rig.mouse(35 + 8, rig.find("example"));
  expect(rig.screen.lines().at(-1)).toContain("https://example.com/a");
  expect(rig.pane.input).toBe("");
  await rig.click({ x: 12, y: 1 }, { code: 8 });
  await rig.mouse(35, { x: 12, y: 1 });
  expect([rig.pane.input, taken]).toEqual(["\x1b[<8;13;1M\x1b[<8;13;1m\x1b[<35;13;1M", []]);

  await rig.print("\x1b[?1003l");
  await rig.click({ x: 12, y: 1 }, { code: 16 });
  expect(taken).toEqual([{ line: 0, column: 12 }]);
});

test("a pane gets its own coordinates, all of a drag that leaves it, and no part of a dialog's click", async () => {
  const rig = await UiRig.start({ cols: 81 });
  await rig.type("\x02%");
  await rig.print("\x1b[?1002h\x1b[?1006h");
  await rig.drag({ x: 45, y: 3 }, { x: 2, y: 0 });
  await rig.mouse(64, { x: 41, y: 1 });
  await rig.type("\x1c");
  await rig.click({ x: 79, y: 5 });
  expect(rig.pane.input).toBe("\x1b[<0;5;3M\x1b[<32;1;1M\x1b[<0;1;1m\x1b[<64;1;1M");
});

test("the pointer's shape follows what it is over, and a bar's button lifts", async () => {
  const rig = await UiRig.start({ cols: 81 });
  await rig.type("\x02%", '\x02"');
  const id = rig.find("k7p9m2xq");
  const resting = rig.screen.cell(id.x, id.y).getBgColor();
  for (const at of [{ x: 3, y: 3 }, { x: 4, y: 3 }, { x: 40, y: 3 }, rig.find("──"), { x: 9, y: 23 }, id]) {
    await rig.mouse(35, at);
  }
  const shapes = rig.emitted("pointer").map(({ shape }) => shape);
  expect(shapes).toEqual(["text", "ew-resize", "ns-resize", "default", "pointer"]);
  expect(rig.screen.cell(id.x, id.y).getBgColor()).toBeGreaterThan(resting);
});

// Each text is clicked at the character after "^".
const TOKENS = [
  ['open "/my docs/fi^le one.txt" now', "/my docs/file one.txt"],
  ["it's in '/my^ docs/a b' isn't it", "/my docs/a b"],
  ['run `cp "/a b/^c" d`', "/a b/c"],
  ['"/a \\"b\\" ^c"', '/a \\"b\\" c'],
  ['"a" ^x/y "b"', "x/y"],
  ['"two ^words"', "words"],
  ["in ~/Projects/jackin-project/…/pr-^555/jackin.", "~/Projects/jackin-project/…/pr-555/jackin"],
  ["use gpt-^5.5, or", "gpt-5.5"],
  ["try /^model: x", "/model"],
  ["[00^:25]", "00:25"],
  ["{fea^ture}", "feature"],
  ["(see https://ex^ample.com/a_(b)?c=1,2).", "https://example.com/a_(b)?c=1,2"],
  ["[https://a.test](https://b.^test/x)", "https://b.test/x"],
  ["<https://^a.test/x>!", "https://a.test/x"],
  ["│^src/日本語/😀.ts│", "src/日本語/😀.ts"],
  ["a ^  b", undefined],
  ["^ ", undefined],
];

test.each(TOKENS)("a double-click on %s copies its token once, wherever the row wraps", async (marked, token) => {
  const rig = await UiRig.start({ cols: 24, rows: 12 });
  for (const indent of [0, 11, 17, 18]) {
    const [before, after] = marked.split("^");
    rig.events.length = 0;
    await rig.print(`\x1b[2J\x1b[4H${" ".repeat(indent)}${before}${after[0]}`);
    const { x, y } = rig.pane.cursor;
    const wraps = (indent + before.length + 1) % 24 === 0;
    await rig.print(after.slice(1));
    await rig.click({ x: wraps ? 23 : x - 1, y: y + 1 }, { times: 2 });
    expect(copies(rig)).toEqual(token ? [token] : []);
  }
});

test("a drag copies on release, joins wrapped rows, and stays lit until the next key", async () => {
  const rig = await UiRig.start({ cols: 30, rows: 12 });
  const long = `${"wrapped ".repeat(4)}end`;
  await rig.print(`\r\n\r\nfirst\r\n\r\n${long}\r\nlast 日本`);
  await rig.click(rig.find("first"));
  await rig.drag(rig.find("日", 1), rig.find("rst"));
  expect(copies(rig)).toEqual([`rst\n\n${long}\nlast 日`]);
  expect(rig.text).toContain("copied");
  await rig.settle(2000);
  await rig.print("\r\n".repeat(5));
  expect(rig.text).not.toContain("copied");
  expect([isLit(rig, rig.find("first")), isLit(rig, rig.find("rst"))]).toEqual([false, true]);
  await rig.type("x");
  expect(isLit(rig, rig.find("rst"))).toBe(false);
  await rig.click(rig.find("end"), { times: 3 });
  expect(copies(rig).at(-1)).toBe(long);
});

test("a drag past the top edge scrolls until the history ends", async () => {
  const rig = await UiRig.start({ rows: 8 });
  await rig.print(numbered(20));
  await rig.mouse(0, rig.find("line 19", 6));
  await rig.mouse(32, { x: 5, y: 0 });
  await rig.settle(5000);
  await rig.mouse(0, { x: 5, y: 0 }, "m");
  expect(copies(rig)).toEqual([numbered(20).replaceAll("\r", "").trim()]);
});

test("the wheel scrolls history, which holds still under output until a key is typed", async () => {
  const rig = await UiRig.start();
  const at = { x: 5, y: 5 };
  await rig.mouse(64, at);
  await rig.print(numbered(100));
  await rig.mouse(64, at);
  await rig.print(numbered(50, 100));
  expect([rig.screen.lines()[1], rig.screen.cursor]).toEqual(["line 76", undefined]);
  await rig.click({ x: 79, y: 1 });
  expect(rig.screen.lines()[1]).toBe("line 0");
  await rig.type("x");
  expect([rig.screen.lines()[1], rig.pane.input]).toEqual(["line 129", "x"]);
  await rig.print("\x1b[?1049h\x1b[?1h");
  await rig.mouse(65, at);
  expect(rig.pane.input).toBe(`x${"\x1bOB".repeat(3)}`);
});
