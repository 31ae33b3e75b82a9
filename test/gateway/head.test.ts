import { expect, test } from "bun:test";
import { PassThrough } from "node:stream";
import * as fc from "fast-check";
import { readHead } from "../../src/shared/gateway/head.ts";

test("any bytes, split anywhere, give the head up to the first blank line and leave the rest unread", async () => {
  const piece = fc.constantFrom("\r", "\n", "\r\n", "\r\n\r\n", "GET / HTTP/1.1", "a: b", "\0", "\xff");
  const property = fc.asyncProperty(fc.array(piece), fc.integer({ min: 1, max: 9 }), async (pieces, step) => {
    const text = pieces.join("");
    const socket = new PassThrough();
    const head = readHead(socket).catch(({ status }) => status);
    for (let at = 0; at < text.length; at += step) socket.write(text.slice(at, at + step), "latin1");
    socket.end();
    const end = text.indexOf("\r\n\r\n");
    expect(await head).toBe(end < 0 ? 408 : text.slice(0, end));
    if (end >= 0) expect(Buffer.concat(await socket.toArray()).toString("latin1")).toBe(text.slice(end + 4));
  });
  await fc.assert(property, { seed: 1, numRuns: 200 });
});
