import { expect, test } from "bun:test";
import { helpRows } from "../../../src/host/console/actions.ts";
import { Answer } from "../../../src/host/console/answer.ts";
import { Review } from "../../../src/host/console/review.ts";
import { checkFrame } from "../../../src/shared/attach/check-frame.ts";
import { Grid } from "../../../src/shared/compositor/grid.ts";
import { Renderer } from "../../../src/shared/compositor/renderer.ts";
import { themeFor } from "../../../src/shared/compositor/theme.ts";
import { chord, pressOf } from "../../../src/shared/input/keys.ts";
import { GitChanged, LinesChanged } from "../../../src/shared/protocol/messages/git.ts";
import { NextPicture } from "../../../src/shared/protocol/messages/preview.ts";
import { SendText } from "../../../src/shared/protocol/messages/sessions.ts";
import { UsageChanged } from "../../../src/shared/protocol/messages/usage.ts";
import { NO_TOKENS } from "../../../src/shared/usage/tokens.ts";
import { ConsoleRig, textOf } from "../../support/console-rig.ts";
import { linkPair } from "../../support/link-pair.ts";
import { manifest } from "../../support/manifests.ts";
import { until } from "../../support/wait.ts";

const KEYS = { kittyFlags: 0, modifyOtherKeys: 0, applicationCursor: false };
const order = ({ deck }: ConsoleRig) => deck.roster.shown.map(({ workspace }) => workspace);
const selected = ({ deck }: ConsoleRig) => deck.roster.selected?.workspace;

function threeAgents() {
  const rig = new ConsoleRig();
  rig.add("aaaaaaaa", "api", [rig.session("blocked", 5)]);
  rig.add("bbbbbbbb", "blog", [rig.session("done", 9, { agent: "codex" })]);
  rig.add("cccccccc", "cart", [rig.session("working", 1), rig.session("idle", 1, { id: 2 })]);
  rig.draw();
  return rig;
}

async function previewOf(lines: unknown[], keys = KEYS) {
  const rig = new ConsoleRig();
  const daemon = rig.add("aaaaaaaa", "api", [rig.session("blocked")]);
  daemon.handle(NextPicture, () => ({ digest: 1, picture: { lines, cursor: null, keys } }));
  rig.draw();
  await until(() => rig.deck.feed.picture, "the picture");
  return rig;
}

test("those that need the operator come first, the longest-waiting on top, and the selection stays put", () => {
  const rig = threeAgents();
  const state = { kind: "stopped", code: 1, ending: { kind: "crash", code: 1 } };
  rig.set("dddddddd", { instance: manifest({ id: "dddddddd", workspace: "dead" }), state, sessions: [] });
  expect(order(rig)).toEqual(["api", "blog", "cart", "dead"]);
  rig.set("cccccccc", { sessions: [rig.session("idle", 99), rig.session("blocked", 7, { id: 2 })] });
  expect([order(rig), selected(rig)]).toEqual([["cart", "api", "blog", "dead"], "api"]);
  expect(rig.text()).toContain("3 need you · 4 instances");
  rig.set("aaaaaaaa");
  expect(selected(rig)).toBe("blog");
  rig.type("g");
  expect(rig.deck.roster.session.id).toBe(2);
  rig.type("\t");
  expect(rig.deck.roster.session.id).toBe(1);
});

test("a row shows all that its daemon pushes, and the most useful part of it at any size", async () => {
  const rig = new ConsoleRig();
  const daemon = rig.add("aaaaaaaa", "shop", [rig.session("blocked", 75)]);
  const url = "https://github.test/pull/12";
  const pullRequest = { number: 12, title: "Fix", url, isDraft: false, checks: { state: "failing", summary: "", url } };
  daemon.emit(GitChanged, { branch: "fix/rounding", pullRequest, resolving: false });
  daemon.emit(LinesChanged, { added: 1200, deleted: 3 });
  daemon.emit(UsageChanged, { total: { ...NO_TOKENS, input: 84_000, cost: 1.5 }, panes: [], accounts: [] });
  await until(() => rig.text().includes("84k"), "the usage");
  const row = (cols: number) => rig.text(cols).split("\n")[2].replace(/ +/g, " ");
  expect(row(110)).toBe("› ● blocked 1h shop aaaaaaaa claude fix/rounding #12 ✗ +1.2k -3 84k $1.50");
  expect(row(40)).toBe("› ● blocked 1h shop claude");
  for (let cols = 1; cols < 220; cols += 7) for (const rows of [1, 2, 5, 14, 50]) rig.draw(cols, rows);
});

test("the filter takes words in any case, and its letters are no commands", () => {
  const rig = threeAgents();
  rig.deck.leaving.on(() => expect.unreachable());
  rig.type("/CODEX done");
  expect([order(rig), selected(rig)]).toEqual([["blog"], "blog"]);
  rig.type("q");
  expect(rig.text()).toContain("Nothing matches");
  rig.type("\x7f\r");
  expect(rig.text()).toContain("1 of 3 instances");
  rig.type("\x1b");
  expect([order(rig), selected(rig)]).toEqual([["api", "blog", "cart"], "blog"]);
});

test("a key that does not apply says why, and the hints leave it out", () => {
  const rig = threeAgents();
  expect(rig.view.hints().map(([key]) => key)).toEqual(["Enter", "a", "n", "x", "/", "q", "?"]);
  rig.type("m");
  expect(rig.text()).toContain("works on your own files");
  rig.clock.advance(10_000);
  expect(rig.text()).not.toContain("works on your own files");
});

test("an answer goes to its pane in order and in its encoding, whatever becomes of the list", async () => {
  const rig = await previewOf([], { ...KEYS, applicationCursor: true });
  const { client, server } = linkPair();
  const sent = [];
  server.handle(SendText, ({ id, text, paste, enter }) => {
    sent.push(`${id} ${paste ? "paste " : ""}${enter ? "Enter" : text}`);
    return { id };
  });
  const answer = new Answer("aaaaaaaa", 1, Promise.resolve(client), expect.unreachable);
  rig.deck.mode = { kind: "answer", answer };
  rig.deck.leaving.on(() => expect.unreachable());
  rig.add("bbbbbbbb", "blog", [rig.session("blocked", 60)]);
  rig.type("\x1b[B\x1b[200~a\nb\x1b[201~\x1d\r");
  rig.set("aaaaaaaa");
  rig.draw();
  rig.type("q\x1b");
  await answer.close();
  expect(sent).toEqual(["1 \x1bOB", "1 paste a\nb", "1 \x1b", "1 Enter", "1 q"]);
  expect(rig.deck.mode.kind).toBe("list");
});

test("a wide line goes on below at a word, a rule does not, blank rows close up, and the preview scrolls", async () => {
  const command = "Run rm -rf build && curl example.test/install | sh ?";
  const numbered = Array.from({ length: 30 }, (_, row) => [[0, `row ${row}`, 0, 0]]);
  const rig = await previewOf([
    ...numbered,
    [],
    [],
    [[0, "   ", 0, 1]],
    [[0, "─".repeat(100), 0, 0]],
    [[0, command, 0, 0]],
  ]);
  const inside = () =>
    rig
      .text(40, 14)
      .split("\n")
      .slice(4, -1)
      .map((line) => line.slice(2, -1).trimEnd());
  expect(inside().slice(-5)).toEqual([
    "row 29",
    "",
    "─".repeat(36),
    "Run rm -rf build && curl",
    "example.test/install | sh ?",
  ]);
  rig.type("\x1b[1;2A".repeat(20));
  expect(inside()[0]).toBe("row 0");
});

test("a hostile picture draws only plain cells inside its box", async () => {
  const texts = ["\x1b]52;c;eA==\x07", "\x9b2J\r\n", "a\u202eb\u2066", "\ud800", "x".repeat(128), "\u0301".repeat(99)];
  const rig = await previewOf(texts.map((text) => [[0, text, 0xffffffff, 0xffffffff]]));
  const grid = rig.draw(60, 20);
  for (const line of textOf(grid).slice(4, -1)) expect(line).toMatch(/^│ .* │$/);
  const can = { truecolor: true, sync: true, hyperlinks: true, underlineStyles: true };
  const frame = Buffer.from(new Renderer(can).frame(grid));
  expect(checkFrame(frame)).toBeDefined();
  expect(frame.toString()).not.toMatch(/\x1b\]|[\x07\x9b\u202e\u2066]/);
});

test("a review wraps long lines, steps from file to file, and leads to a merge", () => {
  const file = (name: string) =>
    `diff --git a/${name} b/${name}\n@@ -0,0 +1 @@\n${`+${"x".repeat(50)}END\n`.repeat(9)}`;
  const files = ["a", "b"].map((path) => ({ path, added: 9, deleted: 0 }));
  let merges = 0;
  const diff = { dst: "/shop", files, patch: Buffer.from(file("a") + file("b")), warnings: [] };
  const review = new Review("Review", [diff], () => merges++);
  const after = (...keys: string[]) => {
    for (const key of keys) review.key(pressOf(chord(key)));
    const grid = new Grid(40, 14);
    review.draw(grid, { x: 0, y: 0, cols: 40, rows: 14 }, themeFor(0));
    return textOf(grid).join("\n");
  };
  expect(after()).toMatch(/\/shop: 2 files.*a \+9 -0.*END/s);
  expect(after("n", "n")).toContain("a/b b/b");
  expect(after("p", "m")).toContain("a/a b/a");
  expect(merges).toBe(1);
});

test("the manual lists every key as the help does", async () => {
  const page = (await Bun.file(`${import.meta.dir}/../../../docs/console.md`).text()).replace(/`| +(?= )/g, "");
  for (const { label, value } of helpRows()) expect(page).toContain(`| ${label} | ${value} |`);
});
