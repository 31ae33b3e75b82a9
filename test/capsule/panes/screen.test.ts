import { expect, test } from "bun:test";
import * as fc from "fast-check";
import { Screen } from "../../../src/capsule/panes/screen.ts";
import { Grid } from "../../../src/shared/compositor/grid.ts";
import { DEFAULT_MODES } from "../../../src/shared/input/events.ts";
import { VERSION } from "../../../src/shared/version.ts";
import { ManualClock } from "../../support/manual-clock.ts";

function rig({ cols = 20, rows = 4, palette = {}, optOuts = undefined } = {}) {
  const clock = new ManualClock();
  const screen = new Screen({ cols, rows, clock, palette: () => palette, optOuts });
  const heard = { replied: [], notified: [], copied: [], reported: [], bell: [], changed: [] };
  for (const [name, list] of Object.entries(heard)) screen[name].on((value) => list.push(value));
  const grid = new Grid(cols, rows);
  const feed = (text: string) => screen.feed(Buffer.from(text));
  return {
    screen,
    clock,
    heard,
    grid,
    feed,
    ask(query: string) {
      feed(query);
      return heard.replied.splice(0).join("");
    },
    shown(view = {}) {
      screen.paint(grid, { x: 0, y: 0, cols, rows, ...view });
      const row = (y: number) => Array.from({ length: cols }, (_, x) => grid.textAt(x, y)).join("");
      return Array.from({ length: rows }, (_, y) => row(y).trimEnd()).join("|");
    },
    history: () => screen.text({ history: true }).replaceAll("\n", "|"),
  };
}

const link = (uri: string, text: string, id = "") => `\x1b]8;${id};${uri}\x1b\\${text}\x1b]8;;\x1b\\`;
const base64 = (text: string) => Buffer.from(text).toString("base64");

test.each([
  ["\x1b[c\x1b[>c\x1b[5n", "\x1b[?62;22c\x1b[>0;0;0c\x1b[0n"],
  ["\x1b[>q", `\x1bP>|jackin ${VERSION}\x1b\\`],
  ["\x1b[2;3H\x1b[6n\x1b[?6n", "\x1b[2;3R\x1b[?2;3R"],
  [`${"x".repeat(20)}\x1b[6n`, "\x1b[1;20R"],
  ["\x1b[2;4r\x1b[?6h\x1b[6n", "\x1b[1;1R"],
  ["\x1b[?2026$p\x1b[?2026h\x1b[?2026$p", "\x1b[?2026;2$y\x1b[?2026;1$y"],
  [
    "\x1b[?2004h\x1b[?2004$p\x1b[?2027$p\x1b[?1016$p\x1b[?77$p",
    "\x1b[?2004;1$y\x1b[?2027;3$y\x1b[?1016;4$y\x1b[?77;0$y",
  ],
  ["\x1b[>5u\x1b[?u\x1b[>4;2m\x1b[?4m", "\x1b[?5u\x1b[>4;2m"],
  ["\x1b]10;?\x07\x1b]11;?\x1b\\", "\x1b]10;rgb:e6e6/e6e6/e6e6\x07\x1b]11;rgb:0000/0000/0000\x1b\\"],
  ["\x1b]11;#ffffff\x07\x1b]11;?\x07\x1b[?996n", "\x1b]11;rgb:0000/0000/0000\x07\x1b[?997;1n"],
  ["\x1b]4;196;?;244;?\x07", "\x1b]4;196;rgb:ffff/0000/0000\x07\x1b]4;244;rgb:8080/8080/8080\x07"],
  ["\x1b[14t\x1b[16t\x1b[18t", "\x1b[4;80;200t\x1b[6;20;10t\x1b[8;4;20t"],
  ["\x1bP+q436f;7878\x1b\\", "\x1bP1+r436f=323536\x1b\\\x1bP0+r\x1b\\"],
  ["\x1b]7501;?\x1b\\\x1b[c", "\x1b]7501;?\x1b\\\x1b[?62;22c"],
  ["\x1b]2;rm -rf\x07\x1b[21t\x1b]52;c;?\x07\x1b_Gi=1,a=q;AAAA\x1b\\\x1b]99;i=1:p=?;\x1b\\", ""],
])("%j is answered %j, however it is split", (query, answer) => {
  expect(rig().ask(query)).toBe(answer);
  const { ask, heard } = rig();
  expect([...query].map(ask).join("")).toBe(answer);
  expect([...heard.copied, ...heard.notified]).toEqual([]);
});

test("input modes follow the program, and a reset ends them", () => {
  const { screen, feed } = rig();
  feed("\x1b[?1;1002;1006;1004;2004h\x1b[>4;2m\x1b[>7u\x1b[5 q\x1b[?25l\x1b[?1005l");
  expect(screen.modes).toEqual({
    kittyFlags: 7,
    modifyOtherKeys: 2,
    applicationCursor: true,
    bracketedPaste: true,
    focusReports: true,
    mouseTracking: "drag",
    mouseEncoding: "sgr",
  });
  expect(screen.cursor).toEqual({ x: 0, y: 0, visible: false, shape: 5 });
  feed("\x1bc");
  expect(screen.modes).toEqual(DEFAULT_MODES);
  expect(screen.cursor).toEqual({ x: 0, y: 0, visible: true, shape: 0 });
});

test("each screen has its own kitty stack, and the alternate one's requests end with it", () => {
  const { screen, feed } = rig();
  const after = (text: string) => feed(text) && screen.modes.kittyFlags;
  const steps = ["\x1b[>1u", "\x1b[>5u", "\x1b[=2;2u", "\x1b[=4;3u", "\x1b[<u", "\x1b[?1049h", "\x1b[>7u\x1b[>4;2m"];
  expect(steps.map(after)).toEqual([1, 5, 7, 3, 1, 0, 7]);
  expect(after("\x1b[?1049l")).toBe(1);
  expect(screen.modes.modifyOtherKeys).toBe(0);
  expect(after(`${"\x1b[>3u".repeat(500)}\x1b[<65u`)).toBe(0);
});

test("a program that asked hears of a new theme", () => {
  const { screen, ask } = rig();
  screen.announceTheme({ background: 0xffffff });
  expect(ask("\x1b[?2031h")).toBe("");
  screen.announceTheme({ background: 0xffffff });
  expect(ask("x")).toBe("\x1b[?997;2n");
});

test("synchronized output shows only finished frames, and a block that never ends times out", () => {
  const { screen, feed, shown, clock, heard } = rig();
  feed("\x1b[?2026hone\x1b[?2026l\x1b[?2026h\x1b[2J\x1b[3J\x1b[Htw");
  expect([shown(), shown({ all: true }), screen.text(), screen.cursor.x]).toEqual(["one|||", "one|||", "one", 3]);
  feed("o\x1b[?2026l\x1b[?2026h\r\nnever");
  expect(shown()).toBe("two|||");
  heard.changed.length = 0;
  clock.advance(900);
  feed("\x1b[?2026h");
  expect(heard.changed).toHaveLength(0);
  clock.advance(100);
  expect(heard.changed).toHaveLength(1);
  expect(shown()).toBe("two|never||");
});

test("lines that leave a top-anchored region enter history, and no others", () => {
  const { feed, history } = rig();
  feed("a\r\nb\r\nc\r\nfoot\x1b[1;3r\x1b[3H\nd\x1b[2S");
  expect(history()).toBe("a|b|c|d|||foot");
  feed("\x1b[2;3r\x1b[2Hx\x1b[S\x1b[r\x1b[?1049hy\x1b[S\x1b[2J\x1b[?1049l");
  expect(history()).toBe("a|b|c|d|||foot");
});

test("a full clear saves the screen unless it repeats the last save, and CSI 3 J empties history", () => {
  const { feed, history, shown } = rig();
  feed("a\r\n\r\nb\x1b[H\x1b[2Ja\r\n\r\nb\x1b[H\x1b[2J\x1b[2Jc");
  expect([history(), shown()]).toEqual(["a||b|c", "c|||"]);
  feed("\x1b[3J");
  expect(history()).toBe("c");
});

test("a saved cursor keeps its screen row while the screen scrolls", () => {
  const { feed, shown } = rig();
  feed("\x1b[3H\x1b7\n\n\n\x1b8here");
  expect(shown()).toBe("||here|");
});

test("line numbers stay with their content as history overflows", () => {
  const { screen, feed, shown } = rig();
  feed(Array.from({ length: 12_000 }, (_, n) => `${n}\r\n`).join(""));
  expect([screen.firstLine, screen.screenLine]).toEqual([1997, 11_997]);
  expect([screen.lineText(1997), screen.line(1996)]).toEqual(["1997", undefined]);
  feed("more\r\n");
  expect(shown({ top: 5000 })).toBe("5000|5001|5002|5003");
  expect(shown()).toBe("11998|11999|more|");
});

test("resizing neither adds nor drops lines", () => {
  const { screen, feed } = rig({ cols: 30, rows: 6 });
  const lines = Array.from({ length: 20 }, (_, n) => `${n} 日本👍🏽e\u0301 ${"🇯🇵 wrap ".repeat(n % 7)}end`);
  feed(`${lines.join("\r\n")}\r\n$`);
  for (const [cols, rows] of [
    [11, 3],
    [80, 30],
    [7, 2],
    [30, 6],
  ]) {
    screen.setSize(cols, rows);
    expect(screen.text({ history: true })).toBe(`${lines.join("\n")}\n$`);
  }
});

test("emoji, flags, joiners and CJK take one cell pair each, also when a read cuts them", () => {
  const { screen } = rig();
  for (const byte of Buffer.from("👩‍💻🇯🇵日❤\ufe0f—e\u0301")) screen.feed(Uint8Array.of(byte));
  expect(screen.line(0)?.cells.slice(0, 11)).toEqual([
    "👩‍💻",
    "",
    "🇯🇵",
    "",
    "日",
    "",
    "❤\ufe0f",
    "",
    "—",
    "e\u0301",
    " ",
  ]);
});

test("painting or holding only the changed rows gives what all of them would", () => {
  const pieces =
    "text 日本語日本語日本語日本語 \r\n \n ^[H ^[3;5H ^[J ^[1J ^[2J ^[3J ^[K ^[L ^[M ^[S ^[T ^[P ^[3@ ^[2X ^M ^[2;3r ^[1;3r ^[r ^[44m ^[m ^[?1049h ^[?1049l ^[?2026h ^[?2026l ^c ^#8 ^[5b";
  const piece = fc.constantFrom(...pieces.replaceAll("^", "\x1b").split(" "));
  fc.assert(
    fc.property(fc.array(fc.array(piece, { maxLength: 3 }), { maxLength: 40, size: "max" }), (reads) => {
      const [partial, full] = [rig(), rig()];
      for (const read of reads) {
        for (const { feed } of [partial, full]) feed(read.join(""));
        expect(partial.shown()).toBe(full.shown({ all: true }));
        expect(partial.grid.cells).toEqual(full.grid.cells);
        if (read.length < 3) continue;
        for (const { feed } of [partial, full]) feed("\x1b[?2026l");
        partial.feed("\x1b[?2026h");
        expect(partial.shown()).toBe(full.shown());
        partial.feed("\x1b[?2026l");
      }
    }),
    { seed: 5, numRuns: Number(process.env.PROPERTY_RUNS ?? 60) },
  );
});

test("INV-D11: cells carry safe OSC 8 links into the frame, and no others", () => {
  const { screen, feed, shown, grid } = rig();
  const unsafe = ["file:///etc/passwd", "javascript:alert(1)", " https://a.test", `https://a.test/${"x".repeat(3000)}`];
  feed(link("https://a.test/é", "a", "id=1") + link("mailto:b@b.test", "b", "id=1"));
  feed(unsafe.map((uri) => link(uri, "x")).join(""));
  shown();
  const links = ["https://a.test/%C3%A9", "mailto:b@b.test", ...unsafe.map(() => undefined)];
  expect(links.map((_, x) => grid.linkAt(x, 0))).toEqual(links);
  expect(links.map((_, x) => screen.linkAt(0, x))).toEqual(links);
  expect(grid.underlines[0]).toBe(0);
});

test("past the limit on links the oldest is dropped, never repointed", () => {
  const { screen, feed } = rig();
  feed(`${link("https://a.test/first", "a")}\r\n`);
  for (let n = 0; n < 8192; n++) feed(`\r${link(`https://a.test/${n}`, "b")}`);
  expect([screen.linkAt(0, 0), screen.linkAt(1, 0)]).toEqual([undefined, "https://a.test/8191"]);
});

test("titles, folders, notifications, copies and reports arrive cleaned", () => {
  const { screen, feed, heard } = rig();
  const sequences = [
    "2;a \u202etitle",
    "7;file://host/my%20app/100%",
    "9;Done",
    "9;4;1;250",
    "777;notify;Build;ok; really",
    "99;i=1:d=0;Head",
    `99;i=1:p=body:e=1;${base64("two\nlines\x1b")}`,
    `52;c;${base64("copied ✓")}`,
    "133;D;2",
    `7501;state=blocked:app=claude:kind=permission:msg=${base64("Run it?")}`,
  ];
  feed(`${sequences.map((sequence) => `\x1b]${sequence}\x07`).join("")}\x07`);
  expect([screen.title, screen.directory, heard.bell.length]).toEqual(["a title", "/my app/100%", 1]);
  expect(heard.copied).toEqual(["copied ✓"]);
  expect(heard.notified).toEqual([
    { body: "Done" },
    { title: "Build", body: "ok; really" },
    { title: "Head", body: "two lines" },
  ]);
  expect(heard.reported).toEqual([
    { type: "progress", state: 1, percent: 100 },
    { type: "prompt", mark: "D", exitCode: 2 },
    { type: "state", state: "blocked", app: "claude", kind: "permission", message: "Run it?" },
  ]);
});

test("opt-outs silence titles, links, notifications and copies", () => {
  const { screen, feed, heard } = rig({ optOuts: new Set(["title", "hyperlink", "notify", "copy"]) });
  feed(`\x1b]2;t\x07\x1b]9;n\x07\x1b]52;c;${base64("c")}\x07${link("https://a.test", "a")}`);
  expect([screen.title, screen.linkAt(0, 0), heard.notified, heard.copied]).toEqual(["", undefined, [], []]);
});

test("huge titles, endless strings, endless marks and huge counts are bounded", () => {
  const { screen, feed, shown } = rig();
  feed(`\x1b]2;${"t".repeat(100_000)}\x07`);
  expect(screen.title).toHaveLength(256);
  feed(`\x1b]2;${"u".repeat(1_100_000)}\x07e${"\u0301".repeat(10_000)}`);
  expect(screen.title[0]).toBe("t");
  expect(screen.line(0)?.cells[0]).toHaveLength(32);
  feed(`x${[..."bLMSTIZ@PX"].map((final) => `\x1b[2000000000${final}`).join("")}\x1b[H\x1b[Jalive`);
  expect(shown()).toBe("alive|||");
});

test("INV-D10: parsing stops at its deadline, and goes on from there", () => {
  for (const unit of ["plain text\r\n", "\n", "\x1b[99L", "\x1bc", "\u009b99L"]) {
    const { screen } = rig();
    const bytes = Buffer.from(`${unit.repeat(5000 / unit.length)}\x1bcend`);
    let at = screen.feed(bytes, 0);
    expect(at).toBeLessThan(2100);
    while (at < bytes.length) at += screen.feed(bytes.subarray(at), 0);
    expect(screen.text()).toBe("end");
  }
});

test("after any garbage, a reset gives a working terminal", () => {
  const { screen, feed, shown } = rig();
  const syntax = fc.constantFrom(...Buffer.from("\x1b\x1b\x1b[[[]P;;?>0123499hlJHmrq\x07\n\xc2\x9b", "latin1"));
  fc.assert(
    fc.property(fc.array(fc.oneof(syntax, syntax, fc.nat(255)), { maxLength: 600, size: "max" }), (bytes) => {
      expect(screen.feed(Uint8Array.from(bytes))).toBe(bytes.length);
      shown();
      feed("\x18\x1bcok");
      expect(shown()).toBe("ok|||");
    }),
    { seed: 6, numRuns: Number(process.env.PROPERTY_RUNS ?? 60) },
  );
});

test("the keyboard query promises releases only where the terminal sends them", () => {
  expect([{}, { keyReleases: true }].map((palette) => rig({ palette }).ask("\x1b[>7u\x1b[?u"))).toEqual([
    "\x1b[?5u",
    "\x1b[?7u",
  ]);
});

test("an unfinished line survives any resizing, and output goes on at its end", () => {
  const sizes = fc.array(fc.tuple(fc.integer({ min: 4, max: 30 }), fc.integer({ min: 2, max: 8 })), { maxLength: 4 });
  fc.assert(
    fc.property(fc.nat(8), fc.integer({ min: 1, max: 70 }), sizes, (before, length, steps) => {
      const { screen, feed, history } = rig();
      const line = "abcdefg".repeat(10).slice(0, length);
      feed("earlier\r\n".repeat(before) + line);
      for (const [cols, rows] of steps) screen.setSize(cols, rows);
      feed("END");
      expect(history()).toBe(`${"earlier|".repeat(before)}${line}END`);
    }),
    { seed: 1, numRuns: 200 },
  );
});
