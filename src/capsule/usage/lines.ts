import { readSync } from "node:fs";

const CHUNK = 256 * 1024;
/** Far above any reply of a model. Longer lines hold images or tool output, and are passed over. */
const LONGEST_LINE = 8 * 1024 * 1024;
/** Left alone, the collector lets garbage grow with the file. */
const COLLECT_EVERY = 8 * 1024 * 1024;
const NEWLINE = 10;

// Its pages take no memory until a long line needs them.
const buffer = Buffer.allocUnsafeSlow(LONGEST_LINE + CHUNK);

/** Calls `take` with each whole line from `start` on that holds `marker`. Returns the offset to go on from. */
export function readLines(fd: number, start: number, marker: string, take: (line: string) => void): number {
  let held = 0;
  let skipping = false;
  let next = start;
  for (let position = start; ; ) {
    const read = readSync(fd, buffer, held, CHUNK, position);
    if (read === 0) return next;
    position += read;
    if ((position - start) % COLLECT_EVERY < read) Bun.gc(true);
    const last = buffer.subarray(held, held + read).lastIndexOf(NEWLINE);
    const end = held + last + 1;
    held += read;
    if (last < 0) {
      if (held > LONGEST_LINE) [held, skipping] = [0, true];
      continue;
    }
    const lines = buffer.subarray(skipping ? buffer.indexOf(NEWLINE) : 0, end);
    for (let found = lines.indexOf(marker); found >= 0; ) {
      const stop = lines.indexOf(NEWLINE, found);
      take(lines.toString("utf8", lines.lastIndexOf(NEWLINE, found) + 1, stop));
      found = lines.indexOf(marker, stop);
    }
    buffer.copyWithin(0, end, held);
    held -= end;
    skipping = false;
    next = position - held;
  }
}
