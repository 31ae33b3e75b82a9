import { expect, test } from "bun:test";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import * as fc from "fast-check";
import * as v from "valibot";
import { JackinError } from "../../../src/shared/errors.ts";
import { defineCall, defineEvent, defineStream } from "../../../src/shared/protocol/define.ts";
import { encodeFrame, FrameDecoder, KIND } from "../../../src/shared/protocol/frame.ts";
import { connectLink, linkHandlers } from "../../../src/shared/protocol/socket.ts";
import { receiveVerified, sendVerified, TRANSFER_IDLE_MS } from "../../../src/shared/protocol/transfer.ts";
import { linkPair } from "../../support/link-pair.ts";
import { ManualClock } from "../../support/manual-clock.ts";
import { until } from "../../support/wait.ts";

const Add = defineCall("add", v.array(v.number()), v.number());
const Tick = defineEvent("tick", v.number());
const Bytes = defineStream("bytes", v.object({ size: v.number() }));
const closure = (link) => new Promise<JackinError | undefined>((resolve) => link.closed.on(resolve));
const failure = (promise) =>
  promise.then(
    () => "no failure",
    (error) => error.code,
  );

test("frames survive any split of the reads", () => {
  fc.assert(
    fc.property(fc.array(fc.uint8Array({ maxLength: 40 })), fc.integer({ min: 1, max: 60 }), (payloads, step) => {
      const seen = [];
      const decoder = new FrameDecoder((_kind, id, payload) => seen.push([id, new Uint8Array(payload)]));
      const bytes = Buffer.concat(payloads.map((payload, id) => encodeFrame(KIND.data, id, payload)));
      for (let at = 0; at < bytes.length; at += step) decoder.push(bytes.subarray(at, at + step));
      expect(seen).toEqual([...payloads.entries()]);
    }),
    { seed: 1 },
  );
});

test("arbitrary frames are served or end the link with a protocol error", () => {
  const payload = fc.oneof(
    fc.uint8Array(),
    fc.json(),
    fc.constantFrom('{"name":"bytes","body":{"size":1}}', '{"name":"tick"}'),
  );
  fc.assert(
    fc.property(fc.array(fc.tuple(fc.nat(10), fc.nat(3), payload)), (frames) => {
      const { server } = linkPair();
      let code = "open";
      server.on(Tick, () => {});
      server.accept(Bytes, () => {});
      server.closed.on((error) => {
        code = error.code;
      });
      for (const frame of frames) server.receive(encodeFrame(...frame));
      expect(["open", "protocol"]).toContain(code);
    }),
    { seed: 2, numRuns: 300 },
  );
});

test("calls carry results, attachments and cleaned errors", async () => {
  const { client, server } = linkPair();
  server.handle(Add, (numbers, attachment) => {
    if (numbers.length === 0) throw new JackinError("empty", "No\x1b numbers.", { fix: "Give one." });
    return numbers[0] + attachment.length;
  });
  expect(await client.call(Add, [4], { attachment: Buffer.from("a\nb") })).toBe(7);
  expect(await client.call(Add, []).catch((error) => [error.code, error.message, error.fix])).toEqual([
    "empty",
    "No numbers.",
    "Give one.",
  ]);
  expect(await failure(client.call(Add, ["x"]))).toBe("protocol");
  expect(await failure(server.call(Add, [1]))).toBe("unsupported");
});

test("a call fails when it times out or the peer goes", async () => {
  const clock = new ManualClock();
  const { client, server } = linkPair({ clock });
  server.handle(Add, () => new Promise(() => {}));
  const late = client.call(Add, [1]);
  const endless = client.call(Add, [1], { timeoutMs: Number.POSITIVE_INFINITY });
  clock.advance(10_000);
  expect(await failure(late)).toBe("timeout");
  server.destroy();
  expect(await failure(endless)).toBe("disconnected");
});

test("an oversized frame is refused from its header alone", async () => {
  const { server } = linkPair();
  const closed = closure(server);
  server.receive(Buffer.from([0xff, 0, 0, 0, 1, 0, 0, 0, 0]));
  expect((await closed).code).toBe("protocol");
});

test("close delivers what is queued first", async () => {
  const { client, server } = linkPair({ capacity: 10 });
  const ticks = [];
  client.on(Tick, (tick) => ticks.push(tick));
  for (const tick of [1, 2, 3]) server.emit(Tick, tick);
  expect(server.behind).toBe(true);
  await Promise.all([server.close(), closure(client)]);
  expect(ticks).toEqual([1, 2, 3]);
});

test("keys overtake stream data, and an unread stream holds its writer back", async () => {
  const { client, server } = linkPair({ capacity: 1024 });
  let received = 0;
  let written = false;
  const receive = server.receive.bind(server);
  server.receive = (chunk) => {
    received += chunk.length;
    receive(chunk);
  };
  server.accept(Bytes, () => {});
  const stream = client.open(Bytes, { size: 0 });
  const writing = failure(stream.write(new Uint8Array(8 << 20)).then(() => (written = true)));
  client.sendTerminal("k");
  expect(await new Promise((resolve) => server.terminal.on(() => resolve(received)))).toBeLessThan(130 * 1024);
  await until(() => received >= 1 << 20, "the window to fill");
  expect(written).toBe(false);
  stream.abort();
  expect(await writing).toBe("cancelled");
});

test("a peer that ignores its credit is cut off", async () => {
  const { server } = linkPair();
  server.accept(Bytes, () => {});
  const closed = closure(server);
  server.receive(encodeFrame(KIND.open, 1, '{"name":"bytes","body":{"size":1}}'));
  server.receive(encodeFrame(KIND.data, 1, new Uint8Array((1 << 20) + 1)));
  expect((await closed).code).toBe("protocol");
});

test("a verified transfer crosses a real socket whole", async () => {
  const folder = mkdtempSync(`${tmpdir()}/link-`);
  const clock = new ManualClock();
  const chunks = [];
  const serve = (link) =>
    link.accept(Bytes, async ({ size }, stream) => {
      await receiveVerified(stream, (chunk) => chunks.push(chunk), { size, clock });
      stream.end("stored");
    });
  using _listener = Bun.listen({ unix: `${folder}/s`, socket: linkHandlers({ side: "server" }, serve) });
  const link = await connectLink(`${folder}/s`);
  const bytes = crypto.getRandomValues(Buffer.alloc(5_000_001));
  const size = bytes.length;
  expect(await sendVerified(link.open(Bytes, { size }), [bytes], { size, clock })).toBe("stored");
  expect(Buffer.concat(chunks).equals(bytes)).toBe(true);
  await link.close();
  rmSync(folder, { recursive: true });
});

test.each([
  ["digest-mismatch", 3],
  ["size-mismatch", 2],
  ["size-mismatch", 4],
])("a transfer is refused with %s when it announced %d bytes", async (code, size) => {
  const { client, server } = linkPair();
  server.accept(Bytes, (header, stream) => receiveVerified(stream, () => {}, { ...header, clock: new ManualClock() }));
  const stream = client.open(Bytes, { size });
  await stream.write(Buffer.from("abc"));
  stream.end({ sha256: "0".repeat(64) });
  expect(await failure(Array.fromAsync(stream))).toBe(code);
});

test("INV-D15: only the transfer that is idle for the whole limit expires, by the injected clock", async () => {
  const clock = new ManualClock();
  const { client, server } = linkPair();
  const accepted = [];
  let chunks = 0;
  server.accept(Bytes, ({ size }, stream) => {
    accepted.push(stream);
    return receiveVerified(stream, () => {}, { size, clock, onProgress: () => chunks++ });
  });
  const [idle, busy] = [client.open(Bytes, { size: 9 }), client.open(Bytes, { size: 9 })];
  await until(() => accepted.length === 2, "both transfers");
  clock.advance(TRANSFER_IDLE_MS - 1);
  await busy.write(Buffer.from("x"));
  await until(() => chunks === 1, "the chunk");
  expect(accepted.map((stream) => stream.signal.aborted)).toEqual([false, false]);
  clock.advance(1);
  expect(accepted.map((stream) => stream.signal.aborted)).toEqual([true, false]);
  expect(await failure(Array.fromAsync(idle))).toBe("idle");
});

test("the daemon drops a peer that stops in mid-frame for ten seconds, unless it has paused that peer itself", () => {
  const clock = new ManualClock();
  const { server } = linkPair({ clock });
  for (const part of [Buffer.of(0, 0, 0, 9), Buffer.of(1)]) {
    server.receive(part);
    clock.advance(9999);
  }
  server.pause();
  clock.advance(60_000);
  server.resume();
  clock.advance(9999);
  expect(server.isOpen).toBe(true);
  clock.advance(1);
  expect(server.isOpen).toBe(false);
});
