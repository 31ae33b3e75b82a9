import { expect, test } from "bun:test";
import { withScriptedHost } from "../../support/host-rig.ts";

const ALT = 8;
const SIGN_IN = `https://auth.example.test/oauth/authorize?${"scope=user%3Aprofile&state=Zm9vYmFy&".repeat(5)}end=LAST`;
const rowsOf = (text, width, before = "", after = "") =>
  text.match(new RegExp(`.{1,${width}}`, "g")).map((row) => before + (after ? row.padEnd(width) + after : row));

test.each([
  ["by the terminal", 80, [SIGN_IN]],
  ["at the edge", 80, rowsOf(SIGN_IN, 80)],
  ["with an indent", 80, rowsOf(SIGN_IN, 74, "    ")],
  ["in a frame", 80, rowsOf(SIGN_IN, 60, "│ ", " │")],
  ["after other words", 80, rowsOf(`Visit ${SIGN_IN}`, 76, "  ")],
  ["at a fixed width in a wide pane", 160, rowsOf(SIGN_IN, 78, "  ")],
])("a link wrapped %s opens, shows and copies whole", async (_, cols, rows) => {
  await using rig = await withScriptedHost({ cols });
  await rig.print(`\r\n\r\n\r\n\r\n\r\nSign in:\r\n${rows.join("\r\n")}\r\n  Paste code here\r\n`);
  const start = rig.find("https://");
  const middle = { x: 20, y: start.y + 1 };
  for (const point of [start, middle, { x: 5, y: start.y + 2 }]) await rig.click(point, { code: ALT });
  await rig.shows("opened 3");
  expect(rig.got.urls).toEqual(Array(3).fill(SIGN_IN));
  await rig.mouse(35 + ALT, middle);
  expect(rig.screen.lines().at(-1)).toContain(SIGN_IN.slice(0, 50));
  await rig.click(middle, { times: 2 });
  await rig.drag(start, { x: cols - 1, y: rig.find("Paste code").y - 1 });
  expect(rig.emitted("copy")).toEqual([{ text: SIGN_IN }, { text: SIGN_IN }]);
});

test.each([
  ["prose", 74, "afterwards, sign in"],
  ["a sentence", 80, "Then press Enter"],
  ["another link", 78, "https://example.test/b"],
  ["a prompt", 78, "$ ls"],
  ["a list item", 78, "2. next"],
  ["a short line", 50, "src/a.ts"],
  ["an indented path, after the terminal wrapped it", 156, "  src/deep/b.ts"],
])("a link is not joined to %s below it", async (_, length, next) => {
  await using rig = await withScriptedHost();
  const url = "https://example.test/".padEnd(length, "a/a");
  await rig.print(`${url}\r\n${next}\r\n`);
  await rig.click({ x: 3, y: Math.ceil(length / 80) }, { code: ALT });
  await rig.shows("opened 1");
  expect(rig.got.urls).toEqual([url]);
});

test("a wrapped path exports whole, and a list of paths stays apart", async () => {
  await using rig = await withScriptedHost();
  const [long, fits] = [`${"deep/".repeat(20)}a.txt`, `${"wide/".repeat(14)}b.txt`];
  for (const path of [long, fits]) rig.sandbox.write(`project/${path}`, "x");
  await rig.print(`\r\n\r\n\r\n${rowsOf(long, 76, "  ").join("\r\n")}\r\n\r\n  ${fits}\r\n  other/c.txt\r\n`);
  await rig.click(rig.find("a.txt"), { code: ALT });
  await rig.shows("exported 1");
  await rig.click(rig.find("b.txt"), { code: ALT });
  await rig.shows("exported 2");
  expect(rig.got.files).toEqual(["a.txt 1 keep", "b.txt 1 keep"]);
});

test("Pick labels links and real files, also where the program has the mouse", async () => {
  await using rig = await withScriptedHost();
  rig.sandbox.write("project/src/a.ts", "code");
  const hidden = "\x1b]8;;https://true.test/\x07docs\x1b]8;;\x07";
  await rig.print(`\x1b[?1003h\r\n\r\n\r\nsee https://one.test/x, src/a.ts:3 and src/none.ts.\r\nRead ${hidden}\r\n`);
  const pick = (key) => rig.choose("Pick link").then(() => rig.type(key));
  await rig.choose("Pick link");
  expect(rig.text).toContain("see dttps://one.test/x, src/a.ts:3 and src/none.ts.");
  expect(rig.text).toContain("Read ahttps://true.test/");
  await rig.type("z", "a");
  for (const key of ["d", "s", "D"]) await pick(key);
  await rig.shows("exported 1");
  expect(rig.got).toEqual({ urls: ["https://true.test/", "https://one.test/x"], files: ["a.ts 4 keep"] });
  expect([rig.emitted("copy"), rig.pane.input]).toEqual([[{ text: "https://one.test/x" }], ""]);
});
