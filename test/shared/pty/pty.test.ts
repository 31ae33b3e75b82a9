import { expect, test } from "bun:test";
import { systemClock } from "../../../src/shared/clock.ts";
import { InputQueue } from "../../../src/shared/pty/input-queue.ts";
import { Pty } from "../../../src/shared/pty/pty.ts";
import { Reader } from "../../../src/shared/pty/reader.ts";
import { RING_BYTES } from "../../../src/shared/pty/rings.ts";
import { until } from "../../support/wait.ts";

const reader = new Reader();

function start(script: string) {
  const seen = { text: "", offered: 0, taking: true, exit: undefined };
  const pty = new Pty({
    file: "/bin/sh",
    argv: ["sh", "-c", script],
    env: { PATH: "/usr/bin:/bin" },
    cwd: "/",
    cols: 80,
    rows: 24,
    reader,
    clock: systemClock,
    output(bytes) {
      seen.offered = bytes.length;
      if (Buffer.from(bytes).includes("poison")) throw new Error("A fault in the parser.");
      if (seen.taking) seen.text += Buffer.from(bytes).toString();
      return seen.taking ? bytes.length : 0;
    },
    exited(exit) {
      seen.exit = exit;
    },
  });
  return { pty, seen };
}

const numbers = (last: number) => Array.from({ length: last }, (_, n) => `${n + 1}\r\n`).join("");

test("a full ring holds the program back, and no output is lost", async () => {
  const { seen } = start("seq 100000");
  seen.taking = false;
  await until(() => seen.offered === RING_BYTES, "a full ring");
  expect(seen.exit).toBeUndefined();
  seen.taking = true;
  await until(() => seen.exit, "the exit");
  expect(seen.text === numbers(100_000)).toBe(true);
});

test("programs outlive the reader thread, and a new one carries on", async () => {
  const { pty, seen } = start("stty -echo; echo 0; read go; seq 50000; exit 3");
  await until(() => seen.text, "the first line");
  const first = reader.thread;
  void first.terminate();
  pty.input.write("\n");
  expect((await until(() => seen.exit, "the exit")).code).toBe(3);
  expect(reader.thread).not.toBe(first);
  expect(seen.text === `0\r\n${numbers(50_000)}`).toBe(true);
});

test("a throw while parsing costs that output, and the program goes on", async () => {
  const { pty, seen } = start("stty -echo; printf poison; read go; seq 50000; exit 3");
  await until(() => seen.offered, "the first output");
  pty.input.write("\n");
  expect((await until(() => seen.exit, "the exit")).code).toBe(3);
  expect(seen.text === numbers(50_000)).toBe(true);
});

test("slots are reused, and every quick exit is seen with its output", async () => {
  for (let round = 0; round < 5; round++) {
    const runs = Array.from({ length: 20 }, (_, n) => start(`echo ${n}; exit ${n}`).seen);
    await until(() => runs.every(({ exit }) => exit), "all exits");
    expect(runs.map(({ text, exit }) => [text, exit.code])).toEqual(runs.map((_, n) => [`${n}\r\n`, n]));
  }
});

test("PTY write failure: the queue is dropped, waiting writers are released and nothing more is tried", async () => {
  const results = [2, "failed"];
  const tried: string[] = [];
  const queue = new InputQueue({
    write(bytes) {
      tried.push(Buffer.from(bytes.subarray(0, 4)).toString());
      return results.shift();
    },
    awaitRoom() {},
  });
  expect(queue.write(`abcdef${"x".repeat(300_000)}`)).toBe(false);
  const drained = queue.drained();
  queue.flush();
  await drained;
  expect(queue.write("more")).toBe(true);
  expect(tried).toEqual(["abcd", "cdef"]);
});

test("a key is written at once, and the keys behind it in the same turn share a write", async () => {
  const writes: string[] = [];
  const queue = new InputQueue({
    write: (bytes) => writes.push(Buffer.from(bytes).toString()) && bytes.length,
    awaitRoom() {},
  });
  const keys = "0123456789".repeat(2000);
  for (const key of keys) queue.write(key);
  expect(writes).toEqual(["0"]);
  await queue.drained();
  expect(writes).toEqual(["0", keys.slice(1)]);
});
