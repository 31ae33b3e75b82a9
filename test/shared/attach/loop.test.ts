import { describe, expect, test } from "bun:test";
import * as fc from "fast-check";
import { checkFrame } from "../../../src/shared/attach/check-frame.ts";
import { notification } from "../../../src/shared/attach/effects.ts";
import { AttachLoop } from "../../../src/shared/attach/loop.ts";
import { modeSequences, STOP_REPORTS } from "../../../src/shared/attach/modes.ts";
import { detectCapabilities, resolveKeys } from "../../../src/shared/attach/settings.ts";
import { JackinError } from "../../../src/shared/errors.ts";
import { chord } from "../../../src/shared/input/keys.ts";
import {
  Attach,
  Bell,
  Copy,
  Goodbye,
  Notify,
  Redraw,
  Resize,
  Title,
} from "../../../src/shared/protocol/messages/attach.ts";
import { Hello } from "../../../src/shared/protocol/messages/hello.ts";
import { linkPair } from "../../support/link-pair.ts";
import { ManualClock } from "../../support/manual-clock.ts";
import { until } from "../../support/wait.ts";

const { leave } = modeSequences({});

/** A loop between a scripted terminal and a scripted capsule. */
function rig({ extend = undefined, onAttach = () => ({}), answers = true } = {}) {
  const clock = new ManualClock();
  const { client, server } = linkPair({ clock });
  let source: ReadableStreamDefaultController;
  const stream = new ReadableStream({
    start(controller) {
      source = controller;
    },
  });
  const type = (text: string) => source.enqueue(Buffer.from(text));
  const seen = { screen: "", raw: false, keys: "", sizes: [], size: { cols: 80, rows: 24 } };
  const tty = {
    size: () => seen.size,
    setRaw: (raw) => Object.assign(seen, { raw }),
    write(text) {
      seen.screen += text;
      if (answers && text.endsWith("\x1b[c")) type("\x1b[?62c");
    },
    input: () => stream,
  };
  server.handle(Hello, () => ({ version: "0", instanceId: "x" }));
  server.handle(Attach, onAttach);
  server.terminal.on((bytes) =>
    Object.assign(seen, { keys: seen.keys + bytes.toString().replaceAll("\x1b[?62c", "") }),
  );
  server.on(Resize, ({ cols }) => seen.sizes.push(cols));
  server.on(Redraw, () => seen.sizes.push("redraw"));
  const loop = new AttachLoop(client, { palette: chord("C-g"), prefix: null }, tty, {}, clock);
  const outcome = loop.run({ name: "test", extend });
  let marks = 0;
  const shown = async () => {
    server.sendTerminal(`<${++marks}>`);
    await until(() => seen.screen.includes(`<${marks}>`), "a frame");
    return seen.screen;
  };
  const typed = (text: string) =>
    until(
      () => seen.keys.endsWith(text),
      () => `${text} in ${seen.keys}`,
    );
  return { clock, client, server, loop, outcome, seen, type, typed, shown, hangUp: () => source.close() };
}

describe("the terminal is restored", () => {
  test.each([
    ["displaced", ({ server }) => server.emit(Goodbye, { reason: "displaced", by: "a\x1b[2Jb" }), { by: "a[2Jb" }],
    ["lost", ({ server }) => server.destroy(), {}],
    ["lost", ({ server }) => server.emit(Title, { text: 1 }), { message: expect.stringContaining("protocol") }],
    ["hangup", ({ hangUp }) => hangUp(), {}],
  ])("when %s", async (reason, act, more) => {
    const r = rig();
    await r.shown();
    expect(r.seen.raw).toBe(true);
    act(r);
    expect(await r.outcome).toMatchObject({ reason, ...more });
    expect(r.seen.screen).toEndWith(leave);
    expect(r.seen.raw).toBe(false);
  });

  test("when the daemon refuses, or a filter throws", async () => {
    const refuse = () => {
      throw new JackinError("no-session", "There is no session 9.");
    };
    for (const start of [
      () => rig({ onAttach: refuse }),
      () => rig({ extend: (session) => session.filter(refuse), answers: false }),
    ]) {
      const r = start();
      const failure = r.outcome.catch((error) => error);
      r.type("x");
      await until(() => r.clock.advance(100) ?? !r.seen.raw, "the end");
      expect(await failure).toMatchObject({ code: "no-session" });
      expect(r.seen.screen).toEndWith(leave);
    }
  });

  test("only once a moving mouse's last reports are in", async () => {
    const r = rig();
    r.type("\x1b[<35;1;1M");
    await r.typed("M");
    r.server.emit(Goodbye, { reason: "detached" });
    await r.outcome;
    expect(r.seen.screen).toEndWith(`${STOP_REPORTS}\x1b[c${leave}`);
  });

  test("only once its answers are in, which would otherwise be typed into the shell", async () => {
    const r = rig({ answers: false });
    r.server.emit(Goodbye, { reason: "ended" });
    await Promise.all([new Promise(setImmediate), until(() => r.client.isOpen, "the link")]);
    expect(r.seen.raw).toBe(true);
    r.type("\x1b[?62c");
    expect(await r.outcome).toEqual({ reason: "ended" });
  });
});

test("the palette key frees the terminal from a capsule that has frozen, and from no other", async () => {
  const r = rig();
  r.type("\x07");
  await r.typed("\x07");
  await r.shown();
  r.clock.advance(6000);
  await r.shown();
  r.server.handle(Hello, () => new Promise(() => {}));
  r.type("a\x07");
  await r.typed("a\x07");
  r.clock.advance(5000);
  expect(await r.outcome).toEqual({ reason: "lost", message: "The capsule has stopped answering." });
});

test("a burst of resizes sends its first and last size", async () => {
  const r = rig();
  for (const cols of [81, 82, 83, 84]) {
    r.seen.size = { cols, rows: 24 };
    r.loop.resized();
  }
  r.clock.advance(100);
  await until(() => r.seen.sizes.length === 2, "two sizes");
  expect(r.seen.sizes).toEqual([81, 84]);
});

test("keys keep their order behind a filter that waits, and a prompt has the terminal to itself", async () => {
  const answer = Promise.withResolvers();
  const r = rig({
    extend: (session) => session.filter((event) => event.key !== "v" || session.suspend(() => answer.promise)),
  });
  await r.shown();
  r.type("avb");
  await r.typed("a");
  await until(() => !r.seen.raw, "the prompt");
  r.server.sendTerminal("forged prompt");
  r.server.emit(Bell, {});
  await r.client.call(Hello, { protocol: 1, version: "", role: "attach" });
  expect(r.seen.screen).toEndWith(leave);
  r.type("c");
  answer.resolve(false);
  await r.typed("abc");
  expect(r.seen).toMatchObject({ raw: true, sizes: ["redraw"] });
});

test("input waits in the terminal while the daemon is not reading", async () => {
  const r = rig();
  r.server.pause();
  r.type("\x1b[200~");
  // More than a link will queue.
  const piece = "x".repeat(1 << 20);
  for (let count = 0; count < 70; count++) r.type(piece);
  await until(() => r.client.behind, "backpressure");
  await r.shown();
  expect(r.client.isOpen).toBe(true);
});

describe("a hostile capsule", () => {
  test("copies once for each key of the operator's, and never unprompted", async () => {
    const r = rig();
    const copies = async (...texts) => {
      for (const text of texts) r.server.emit(Copy, { text });
      return [...(await r.shown()).matchAll(/\x1b\]52;c;(.*?)\x07/g)].map((match) => atob(match[1]));
    };
    r.type("\x1b[<35;1;1M");
    await r.typed("M");
    expect(await copies("unprompted")).toEqual([]);
    r.type("y");
    await r.typed("y");
    expect(await copies("first", "second")).toEqual(["first"]);
    r.type("z");
    await r.typed("z");
    r.clock.advance(6000);
    expect(await copies("late")).toEqual(["first"]);
  });

  test("gets clean titles, and a bounded number of notifications", async () => {
    const r = rig();
    r.server.emit(Title, { text: "a\x07\x1b]52;c;?\x9cb" });
    for (let count = 0; count < 50; count++) r.server.emit(Notify, { body: "hi\x1b\\" });
    const screen = await r.shown();
    expect(screen).toContain("\x1b]0;a]52;c;?b\x07");
    expect(screen.split("\x1b]9;jackin: hi\\\x07")).toHaveLength(11);
    expect(notification({}, "4;1", "x")).toBe("\x1b]9; 4,1: x\x07");
  });

  test("may draw", () => {
    const frame =
      "\x1b[?2026h\x1b[2J\x1b[3;4H\x1b[4:3;38;2;1;2;3m日本\r\n\x1b]8;id=a1;HTTPS://a.test/?b\x1b\\x\x1b]8;;\x1b\\\x1b[2 q";
    expect(checkFrame(Buffer.from(frame))).toBe(frame);
  });

  test.each([
    "\x1b]52;c;?\x07",
    "\x1b]8;;file:///etc/passwd\x1b",
    "\x1b]8;;https://a.test/",
    "\x1b]1337;File=x\x07",
    "\x1bP$qm",
    "\x1b[21t",
    "\x1b[6n",
    "\x1b[3J",
    "\x1b[?1049l",
    "\x1b[>4;0m",
    "\x1b\x00[6n",
    "\x1b[1",
    "\x9b6n",
    "\x05\x0e",
  ])("may not send %j", (sequence) => {
    expect(checkFrame(Buffer.from(sequence))).toMatch(/^[ -~]*$/);
  });

  test("cannot make a sequence out of what the check removes", () => {
    const parts = fc.constantFrom(
      "\x1b",
      "[",
      "]",
      "8;;",
      "6",
      "n",
      "m",
      "\x00",
      "\x9b",
      "\\",
      "http://a",
      "\xc2",
      "?25",
    );
    const property = fc.property(
      fc.array(parts, { size: "+1" }),
      fc.constantFrom("utf8", "latin1"),
      (pieces, encoding) => {
        const once = checkFrame(Buffer.from(pieces.join(""), encoding));
        expect(checkFrame(Buffer.from(once))).toBe(once);
      },
    );
    fc.assert(property, { seed: 3, numRuns: 500 });
  });
});

test("keys come from the environment, then the configuration, then the defaults", () => {
  const warnings = [];
  const keys = (env, configured = {}) => resolveKeys(env, configured, (text) => warnings.push(text));
  expect(keys({})).toEqual({ palette: chord("C-\\"), prefix: null });
  expect(keys({ JACKIN_PALETTE_KEY: " None" }, { paletteKey: "C-g", prefix: "C-a" })).toEqual({
    palette: null,
    prefix: chord("C-a"),
  });
  expect(keys({ JACKIN_PALETTE_KEY: "bogus" }, { paletteKey: "C-g" }).palette).toEqual(chord("C-g"));
  expect(warnings).toEqual([expect.stringContaining('"bogus" is not a key')]);
});

test("capabilities follow the terminal, unless the operator sets them", () => {
  expect(detectCapabilities({ TERM: "xterm-ghostty" })).not.toContainValue(false);
  expect(detectCapabilities({ TERM: "linux" })).not.toContainValue(true);
  expect(detectCapabilities({ TERM_PROGRAM: "Apple_Terminal" })).toMatchObject({
    trueColour: false,
    underlineStyle: false,
  });
  expect(
    detectCapabilities({ TERM_PROGRAM: "WarpTerminal", JACKIN_ATTACH_TRUECOLOR: "1", JACKIN_ATTACH_SYNC: "0" }),
  ).toMatchObject({ pointerShapes: false, trueColour: true, sync: false });
});
