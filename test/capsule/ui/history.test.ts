import { expect, test } from "bun:test";
import { numbered, UiRig } from "../../support/ui-rig.ts";

/** The text of the current match, which alone is bold in the pane. */
function current({ screen }: UiRig): string[] {
  const isMatch = (y: number) => Array.from({ length: screen.model.cols }).some((_, x) => screen.cell(x, y).isBold());
  return screen.lines().filter((_, y) => y > 0 && y < screen.model.rows - 1 && isMatch(y));
}

test("keys scroll history, and any other returns to the program", async () => {
  const rig = await UiRig.start();
  await rig.print(numbered(100));
  const tops = [];
  for (const key of ["\x02[", "k", "g", "\x1b[6~", "\x1b", "\x02[", "x"]) {
    await rig.type(key);
    tops.push(Number(rig.screen.lines()[1].slice(5)));
  }
  expect([tops, rig.pane.input]).toEqual([[58, 57, 0, 21, 79, 58, 79], "x"]);
});

test("search finds older and newer matches, across wrapped rows, and goes round", async () => {
  const rig = await UiRig.start({ cols: 50, rows: 12 });
  const wrapped = `${"-".repeat(46)}the needle (2)`;
  await rig.print(`The Needle (1)\r\n${numbered(300)}${wrapped}\r\n${numbered(300)}the needle (3)\r\n${numbered(40)}`);
  await rig.type("\x02/", "the needle (");
  const seen = [current(rig)];
  for (const key of ["\r", "\r", "\r", "\x1b[B"]) {
    await rig.type(key);
    seen.push(current(rig));
  }
  const [first, third] = [["The Needle (1)"], ["the needle (3)"]];
  expect(seen).toEqual([third, [`${"-".repeat(46)}the`, "needle (2)"], first, third, first]);
  expect(rig.text).toContain("3/3");
  await rig.type("\x15", "Needle");
  expect(rig.text).toContain("1/1");
  expect(current(rig)).toEqual(first);
  await rig.type("s");
  expect(rig.text).toContain("No match");
  await rig.type("\x1b");
  expect(rig.text).toContain("The Needle");
  await rig.type("\x1b");
  expect([rig.text.includes("line 39"), rig.pane.input]).toEqual([true, ""]);
});

test("a pane may copy just after the operator's key in it; otherwise the copy is offered", async () => {
  const rig = await UiRig.start();
  const other = rig.ui.openTab({ kind: "shell" }, { focus: false });
  const copy = (text: string, pane = rig.pane) => rig.print(`\x1b]52;c;${btoa(text)}\x07`, pane);
  await rig.type("y");
  await copy("asked for");
  await copy("from a hidden pane", other);
  await rig.settle(2000);
  await copy("too late");
  expect(rig.emitted("copy")).toEqual([{ text: "asked for" }]);
  await rig.click(rig.find("wants to copy “too late”"));
  await copy("by key", other);
  await rig.choose("allow");
  expect(rig.emitted("copy").map(({ text }) => text)).toEqual(["asked for", "too late", "by key"]);
});

test("a bell or notification is passed on at a limited rate, and marks a tab until it is seen", async () => {
  const rig = await UiRig.start();
  const other = rig.ui.openTab({ kind: "agent", agent: "claude" }, { focus: false });
  await rig.print("\x07\x07\x07");
  expect([rig.emitted("bell").length, rig.screen.lines()[0].includes("!")]).toEqual([1, false]);
  await rig.print("\x1b]9;Needs you\x07\x1b]9;again\x07", other);
  expect(rig.emitted("notify")).toEqual([{ title: "app · Claude", body: "Needs you" }]);
  rig.ui.detach();
  await rig.attach();
  expect(rig.screen.lines()[0]).toContain("Claude !");
  await rig.type("\x02n", "\x02n");
  expect(rig.screen.lines()[0]).not.toContain("!");
});

test("all of a paste goes to the pane where it began, bracketed as that asked then", async () => {
  const rig = await UiRig.start();
  const first = rig.pane;
  await rig.print("\x1b[?2004h");
  const piece = (phase: string, text: string) => rig.ui.input({ kind: "paste", phase, raw: Buffer.from(text) });
  piece("start", "\x1b[200~");
  piece("data", "one ");
  await rig.print("\x1b[?2004l");
  rig.ui.openTab({ kind: "shell" }, { focus: true });
  piece("data", "two");
  piece("end", "\x1b[201~");
  expect([first.input, rig.pane.input]).toEqual(["\x1b[200~one two\x1b[201~", ""]);
});

test("a paste that a program does not read holds the client back only past 64 MiB", async () => {
  const rig = await UiRig.start();
  const drained = Promise.withResolvers();
  const calls = [];
  Object.assign(rig.pane, { write: () => false, drained: () => drained.promise });
  Object.assign(rig.link, { pause: () => calls.push("pause"), resume: () => calls.push("resume") });
  const data = { kind: "paste", phase: "data", raw: new Uint8Array(1024 * 1024) };
  rig.ui.input({ ...data, phase: "start" });
  for (let megabytes = 0; megabytes < 64; megabytes++) rig.ui.input(data);
  expect(calls).toEqual([]);
  rig.ui.input(data);
  drained.resolve();
  await rig.settle();
  expect(calls).toEqual(["pause", "resume"]);
});
