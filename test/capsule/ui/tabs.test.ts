import { expect, test } from "bun:test";
import { PAGE, withTables } from "../../../scripts/key-table.ts";
import { BUILT_IN_ACTIONS } from "../../../src/capsule/ui/actions/table.ts";
import { JackinError } from "../../../src/shared/errors.ts";
import { UiRig } from "../../support/ui-rig.ts";

const labels = ({ ui }: UiRig) => ui.tabs.list.map((tab) => ui.label(tab));
const sizes = (rig: UiRig) => rig.sessions.all.map((pane) => `${pane.cols}x${pane.rows}`);

test("INV-D6: a spawn failure stays open until the operator dismisses it", async () => {
  const rig = await UiRig.start();
  rig.sessions.failure = new JackinError("spawn-failed", "No such program.", { fix: "Install it." });
  await rig.type("\x02c", "\r");
  await rig.print("more output");
  await rig.settle(3_600_000);
  await rig.type("typing");
  await rig.resize(60, 20);
  await rig.attach();
  expect(rig.text).toMatch(/No such program\.[\s\S]*Install it\./);
  await rig.type("\r");
  expect(rig.ui.dialogs.top).toBeUndefined();
  expect([rig.text.includes("more output"), rig.pane.input]).toEqual([true, ""]);
});

test("INV-D7: zoom belongs to a tab, and killing a zoomed pane clears only that tab's", async () => {
  const rig = await UiRig.start();
  const zoomed = () => rig.ui.tabs.list.map((tab) => tab.zoomed);
  await rig.type("\x02%", "\x02z", "\x02c", "\r", '\x02"', '\x02"');
  expect(zoomed()).toEqual([true, false]);
  expect(sizes(rig).slice(0, 2)).toEqual(["40x22", "80x22"]);
  await rig.type("\x02z");
  expect([zoomed(), rig.text.includes("─")]).toEqual([[true, true], false]);
  await rig.type("\x02x");
  expect([zoomed(), rig.text.includes("─")]).toEqual([[true, false], true]);
});

test("INV-D8: an exited session retires its codename and relabels its tab, and other tabs stay", async () => {
  const rig = await UiRig.start();
  await rig.choose("Split pane");
  await rig.type("\r", "claude", "\r", "\x02c", "codex", "\r", "\x02c", "shell", "\r");
  expect(labels(rig)).toEqual(["Mix (2)", "Codex", "Shell"]);
  const [shell, claude, codex, last] = rig.sessions.all;
  expect(claude.codename).toBe(shell.codename);
  shell.end();
  codex.end();
  await rig.settle();
  expect([labels(rig), rig.pane]).toEqual([["Claude", "Shell"], last]);
  expect(rig.screen.lines()[0]).not.toContain(codex.codename);

  const used = [shell, codex, last].map((pane) => pane.codename);
  for (let round = 0; round < 70; round++) {
    const pane = rig.ui.openTab({ kind: "shell" }, { focus: false });
    used.push(pane.codename);
    pane.end();
  }
  expect(new Set(used).size).toBe(73);
});

test("only the palette key and the prefix are taken from a pane", async () => {
  const rig = await UiRig.start({ prefix: "" });
  const keys = ["\x02", "\x11", "\x0c", "\x16", "\x1b", "\x1bd", "\x1b[1;4C", "\x1b[5;2~"];
  await rig.type(...keys, "\x1b[200~\x1c\x1b[201~");
  expect(rig.pane.input).toBe(`${keys.join("")}\x1c`);
  rig.pane.input = "";
  await rig.attach();
  await rig.type("\x02");
  expect(rig.text).toMatch(/prefix…[\s\S]*d detach/);
  await rig.type("\x02", "\x02\x1c", "\x02~", "\x02\x0c", "a");
  expect([rig.pane.input, rig.pane.cleared]).toEqual(["\x02\x1ca", 1]);
});

test("the palette filters, shows keys that work, and goes back a level at a time", async () => {
  const rig = await UiRig.start({ prefix: "" });
  let detached = 0;
  rig.ui.detachRequested.on(() => detached++);
  await rig.type("\x1c", "DET");
  expect(rig.text).toMatch(/› Detach +Alt\+D/i);
  expect(rig.text).not.toContain("New tab");
  await rig.type("\r", "\x1c", "\x1bd");
  expect([detached, rig.ui.dialogs.top]).toEqual([2, undefined]);

  await rig.choose("split pane");
  await rig.type("\r");
  for (const title of ["New pane", "Split pane", "Menu"]) {
    expect(rig.text).toContain(`╭ ${title} ─`);
    await rig.type("\x1b");
  }
  await rig.choose("new tab");
  await rig.type("\x1c", "\x1c", "\x1bx", "\x1b&", "\x1c");
  expect(rig.ui.tabs.list).toHaveLength(1);
  expect([rig.ui.dialogs.top, rig.pane.input]).toEqual([undefined, ""]);
});

test("Close asks about the tab, or first whether the pane is meant; No is the default", async () => {
  const rig = await UiRig.start();
  await rig.choose("close tab");
  expect(rig.text).toMatch(/Close tab\?[\s\S]*container\s*(│\s*│\s*)?stops[\s\S]*› No/);
  await rig.type("\r", "\x02%");
  await rig.choose("close");
  expect(rig.text).toContain("› Close pane");
  await rig.type("\r", "y");
  expect([labels(rig), rig.sessions.all[1].exit?.killed, rig.ui.dialogs.top]).toEqual([["Shell"], true, undefined]);
});

test("Exit needs a yes", async () => {
  const rig = await UiRig.start();
  let exits = 0;
  rig.ui.exitRequested.on(() => exits++);
  await rig.choose("exit");
  await rig.mouse(35, rig.find("Yes"));
  await rig.type("\r");
  expect(exits).toBe(0);
  await rig.choose("exit");
  await rig.click(rig.find("Yes"));
  expect(exits).toBe(1);
});

test("an agent that is not cached names the command that fetches it", async () => {
  const rig = await UiRig.start();
  await rig.type("\x02c", "amp", "\r");
  expect(rig.text).toContain("jackin hardline --new --agent amp k7p9m2xq");
  expect(rig.sessions.all).toHaveLength(1);
});

test("tabs are renamed by double-click, to at most 16 characters, and switched by click and arrows", async () => {
  const rig = await UiRig.start();
  await rig.type("\x02c", "\r");
  await rig.click(rig.find("Shell"), { times: 2 });
  await rig.type("\x1b[200~👨‍👩‍👧 release \x07candidate\n\x1b[201~", "\r");
  expect(labels(rig)).toEqual(["👨‍👩‍👧 release candid", "Claude"]);
  await rig.click(rig.find("Claude"));
  await rig.type("\x1b[D", "x", "\x1b[D", "\x02,", "\x15", "\r");
  expect([labels(rig)[0], rig.sessions.all[0].input]).toEqual(["Shell", "x\x1b[D"]);
});

test("dividers move by key and by drag, and focus by key and by click", async () => {
  const rig = await UiRig.start({ cols: 81 });
  await rig.type("\x02%", "\x02=", "\x1b[C", "\x1b[C", "\x1b");
  expect(sizes(rig)).toEqual(["48x22", "32x22"]);
  await rig.drag({ x: 48, y: 5 }, { x: 20, y: 9 });
  expect(sizes(rig)).toEqual(["20x22", "60x22"]);
  await rig.drag({ x: 20, y: 5 }, { x: 0, y: 5 });
  expect(sizes(rig)).toEqual(["4x22", "76x22"]);
  const focus = () => rig.sessions.all.map((pane) => pane.focused);
  await rig.type("\x02h");
  expect(focus()).toEqual([true, false]);
  await rig.click({ x: 50, y: 5 });
  expect(focus()).toEqual([false, true]);
  await rig.type("\x1b[O");
  expect(focus()).toEqual([false, false]);
});

test("at 40×15 the active one of 32 tabs is in view, and a 33rd is refused", async () => {
  const rig = await UiRig.start({ cols: 40, rows: 15 });
  while (rig.sessions.all.length < 32) rig.ui.openTab({ kind: "shell" }, { focus: false });
  await rig.type("\x027");
  expect(rig.screen.lines()[0]).toMatch(/^‹ .*7 Shell.*› .*Menu$/);
  await rig.type("\x02c", "\r");
  expect(rig.text).toContain("at most 32 tabs");
});

test("Container info opens from the instance ID, and copies the container's name by Enter or click", async () => {
  const rig = await UiRig.start();
  await rig.click(rig.find("k7p9m2xq"));
  expect(rig.text).toMatch(/Role +agent-smith[\s\S]*Agent +Shell[\s\S]*Workdir +\/work\/app[\s\S]*Enter copy/);
  await rig.type("\r");
  await rig.click(rig.find("jk-k7p9"));
  expect(rig.emitted("copy")).toEqual(Array(2).fill({ text: "jk-k7p9m2xq-app-agentsmith" }));
  await rig.click({ x: 1, y: 20 });
  expect(rig.ui.dialogs.top).toBeUndefined();
});

test("a failed agent's last lines can still be read, even if it failed while detached", async () => {
  const rig = await UiRig.start();
  const [hidden, focused] = [false, true].map((focus) => rig.ui.openTab({ kind: "agent", agent: "codex" }, { focus }));
  focused.print("bad configuration");
  focused.end(2);
  await rig.settle();
  expect(rig.text).toMatch(/Codex exited with code 2[\s\S]*bad configuration/);
  await rig.type("\r");
  rig.ui.detach();
  hidden.print("out of memory");
  hidden.end(1);
  await rig.settle(60_000);
  await rig.attach();
  await rig.click(rig.find("Codex exited with code 1"));
  expect(rig.text).toContain("out of memory");
});

test("each action with a key does the same from the palette, by Alt there, and after the prefix", async () => {
  const listed = BUILT_IN_ACTIONS.filter(
    ({ id, keys, prefixOnly }) => keys[0].length === 1 && !prefixOnly && !["accept-copy", "redraw"].includes(id),
  );
  for (const { id, title, label, keys, listed: isListed } of listed) {
    const screens = new Set();
    for (const route of ["prefix", "alt", "palette"]) {
      const rig = await UiRig.start({ cols: 50, rows: 14 });
      await rig.type("\x02c", "\r", "\x02%");
      if (route === "prefix") await rig.type(`\x02${keys[0]}`);
      else if (route === "alt") await rig.type("\x1c", `\x1b${keys[0]}`);
      else if (isListed?.(rig.ui) ?? true) await rig.choose(label?.(rig.ui) ?? title);
      else continue;
      screens.add(`${rig.pane.id} ${rig.text}`);
    }
    expect([id, screens.size]).toEqual([id, 1]);
  }
});

test("other features plug in actions, segments and tab marks", async () => {
  const rig = await UiRig.start();
  const run = () => Promise.reject(new JackinError("off", "It is off.", { fix: "Turn it on." }));
  rig.ui.addActions([{ id: "usage", title: "Usage", group: "Instance", keys: ["u"], run }]);
  rig.ui.tabMarks.push((panes) => (panes.length === 1 ? { text: "▶", tone: "good" } : undefined));
  rig.ui.setSegment("pr", {
    side: "left",
    text: `PR #1 · \x1b${"long ".repeat(30)}`,
    click: () => rig.ui.run("usage"),
  });
  await rig.settle();
  expect(rig.text).toMatch(/Shell ▶[\s\S]*PR #1 · long.*… +k7p9m2xq$/);
  await rig.click(rig.find("PR #1"));
  expect(rig.text).toContain("It is off. Turn it on.");
  await rig.type("\x02?", "\x1b[6~", "\x1b[6~");
  expect(rig.text).toMatch(/Ctrl\+B u +Usage/);
});

test("no key is bound twice, and the docs hold the current table", async () => {
  const keys = BUILT_IN_ACTIONS.flatMap((action) => action.keys ?? []);
  expect(new Set(keys).size).toBe(keys.length);
  const page = await Bun.file(PAGE).text();
  expect(page).toMatch(/`d` +\| Detach/);
  expect(page, "run `bun scripts/key-table.ts`").toBe(withTables(page));
});
