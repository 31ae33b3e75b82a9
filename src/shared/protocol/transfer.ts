import * as v from "valibot";
import type { Cancel, Clock } from "../clock.ts";
import { JackinError } from "../errors.ts";
import { check } from "./frame.ts";
import type { Stream } from "./stream.ts";

export const TRANSFER_IDLE_MS = 5 * 60_000;
const COLLECT_BYTES = 8 * 1024 * 1024;
const Digest = v.object({ sha256: v.string() });

export interface TransferOptions {
  /** As announced in the stream's header; the receiver has already held it against its own limit. */
  size: number;
  clock: Clock;
  /** Frees spent frames every few megabytes. Left alone, the collector lets a whole file's worth gather. */
  collect?: () => unknown;
  onProgress?: (bytes: number) => void;
}

/** Passes exactly `size` bytes from `source` to `sink` and returns their SHA-256. Any failure aborts the stream. */
async function pump(
  stream: Stream,
  source: AsyncIterable<Uint8Array> | Iterable<Uint8Array>,
  sink: (chunk: Uint8Array) => unknown,
  { size, clock, collect, onProgress }: TransferOptions,
): Promise<string> {
  const hash = new Bun.CryptoHasher("sha256");
  const arm = (): Cancel =>
    clock.after(TRANSFER_IDLE_MS, () => stream.abort(new JackinError("idle", "The transfer stalled for 5 minutes.")));
  let disarm = arm();
  let passed = 0;
  try {
    for await (const chunk of source) {
      passed += chunk.length;
      if (passed > size) break;
      hash.update(chunk);
      await sink(chunk);
      if (passed % COLLECT_BYTES < chunk.length) collect?.();
      disarm();
      disarm = arm();
      onProgress?.(passed);
    }
    if (passed !== size) throw new JackinError("size-mismatch", "The size changed during the transfer.");
    return hash.digest("hex");
  } catch (error) {
    stream.abort(error);
    throw error;
  } finally {
    disarm();
  }
}

/** Sends the bytes and their digest, and resolves to the (unchecked) trailer with which the receiver ends the stream. */
export async function sendVerified(
  stream: Stream,
  source: AsyncIterable<Uint8Array> | Iterable<Uint8Array>,
  options: TransferOptions,
): Promise<unknown> {
  stream.end({ sha256: await pump(stream, source, (chunk) => stream.write(chunk), options) });
  await pump(stream, stream, () => undefined, { size: 0, clock: options.clock });
  return stream.trailer;
}

/** Resolves once size and digest match. The caller then commits what `sink` got, and ends the stream with its result. */
export async function receiveVerified(
  stream: Stream,
  sink: (chunk: Uint8Array) => unknown,
  options: TransferOptions,
): Promise<void> {
  const sha256 = await pump(stream, stream, sink, options);
  if (check(Digest, stream.trailer, "a transfer").sha256 === sha256) return;
  const error = new JackinError("digest-mismatch", "The transfer was damaged on the way: its SHA-256 differs.");
  stream.abort(error);
  throw error;
}
