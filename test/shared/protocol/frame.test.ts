import { expect, test } from "bun:test";
import * as fc from "fast-check";
import { encodeFrame, FrameDecoder } from "../../../src/shared/protocol/frame.ts";

const LIMIT = 20;

function decode(bytes: Buffer, step: number) {
  const frames: Buffer[] = [];
  const decoder = new FrameDecoder((kind, id, payload) => frames.push(encodeFrame(kind, id, payload)), LIMIT);
  try {
    for (let at = 0; at < bytes.length; at += step) decoder.push(bytes.subarray(at, at + step));
    return { frames, end: decoder.midFrame ? "cut" : "whole" };
  } catch ({ code }) {
    return { frames, end: code };
  }
}

test("any bytes decode the same however they are split, into frames within the limit or a protocol error", () => {
  const ends = new Set();
  // Mostly zeros, or no length would ever be within the limit.
  const byte = fc.oneof({ arbitrary: fc.constant(0), weight: 9 }, fc.nat(LIMIT + 4), fc.nat(255));
  const property = fc.property(fc.array(byte, { size: "medium" }), fc.integer({ min: 1, max: 12 }), (values, step) => {
    const bytes = Buffer.from(values);
    const { frames, end } = decode(bytes, step);
    expect({ frames, end }).toEqual(decode(bytes, bytes.length));
    const read = Buffer.concat(frames);
    expect(read).toEqual(end === "whole" ? bytes : bytes.subarray(0, read.length));
    for (const frame of frames) expect(frame.readUInt32BE(0)).toBeLessThanOrEqual(LIMIT);
    ends.add(end);
  });
  fc.assert(property, { seed: 1, numRuns: 500 });
  expect([...ends].sort()).toEqual(["cut", "protocol", "whole"]);
});
