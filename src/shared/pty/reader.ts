import { edenGC } from "bun:jsc";
import { messageOf } from "../errors.ts";
import { trace } from "../trace.ts";
import { workerUrl } from "../worker.ts";
import { checked, libc, O_CLOEXEC, O_NONBLOCK } from "./libc.ts";
import * as R from "./rings.ts";

/** Output is parsed for this long at a time, so that keys and timers never wait longer. */
const SLICE_MS = 0.25;
/**
 * A flood keeps its program and the kernel busy, and a key then waits for a core. So for a moment after a key,
 * other panes get this much a turn: 4 MB/s, which only a flood notices.
 */
const TYPING = { ms: 300, bytes: 8192, pauseMs: 2, floodBytes: 2048 };
/** The collector lets garbage grow with the heap, which history makes large. A young collection this often is cheap. */
const COLLECT_BYTES = 8 * 1024 * 1024;
const RESTART_MS = 50;
/** More than the kernel holds for a PTY. It ends the drain when a leftover process keeps writing. */
const DRAIN_BYTES = 128 * 1024;
const ONE = new BigUint64Array([1n]);

export interface Sink {
  /** Takes what it can before the deadline, a `performance.now()` time, and returns how many bytes that was. */
  output(bytes: Uint8Array, deadline: number): number;
  writable(): void;
  /** All output is delivered, and the descriptor may be closed. */
  ended(): void;
}

export interface Channel {
  /** Asks for one `writable` call when the descriptor has room. */
  awaitRoom(): void;
  /** The operator is typing here, so floods elsewhere give way. */
  favour(): void;
  /** Delivers what is left to read, then ends. */
  drain(): void;
}

/** Output that makes its sink throw is dropped: left in the ring, it would block its program for good. */
function deliver(sink: Sink, bytes: Uint8Array, deadline: number): number {
  try {
    return sink.output(bytes, deadline);
  } catch (error) {
    trace(() => ({ kind: "pty", summary: `Dropped ${bytes.length} bytes of output: ${messageOf(error)}` }));
    return bytes.length;
  }
}

/** Reads every PTY on one thread, and hands the output to the main thread in fair, short slices. */
export class Reader {
  readonly #memory = new SharedArrayBuffer(R.MEMORY_BYTES);
  readonly #table = new Int32Array(this.#memory, 0, R.SLOTS * R.FIELDS);
  readonly #rings = new Uint8Array(this.#memory, R.TABLE_BYTES);
  readonly #wakeFd = checked("eventfd", libc.eventfd(0, O_NONBLOCK | O_CLOEXEC));
  readonly #sinks = new Map<number, Sink>();
  /** Slots with output left over, in the order of their turns. */
  readonly #backlog = new Set<number>();
  readonly #paused = new Set<number>();
  readonly #typing = { slot: 0, until: 0 };
  #uncollected = 0;
  #scheduled = false;
  #thread = this.#start();

  get thread(): Worker {
    return this.#thread;
  }

  add(fd: number, sink: Sink): Channel {
    let slot = 0;
    while (this.#sinks.has(slot)) slot++;
    if (slot >= R.SLOTS) throw new Error("Too many terminals are open.");
    const at = slot * R.FIELDS;
    const table = this.#table;
    table.fill(0, at, at + R.FIELDS);
    table[at + R.FD] = fd;
    table[at + R.WANTS_OUTPUT] = 1;
    table[at + R.ALLOWANCE] = DRAIN_BYTES;
    Atomics.store(table, at + R.STATE, R.OPEN);
    this.#sinks.set(slot, sink);
    this.#thread.ref();
    this.#wake();
    const change = (field: number, from: number, to: number): void => {
      if (this.#sinks.get(slot) === sink && Atomics.compareExchange(table, at + field, from, to) === from) this.#wake();
    };
    const favour = (): void => {
      this.#typing.slot = slot;
      this.#typing.until = performance.now() + TYPING.ms;
    };
    return { favour, awaitRoom: () => change(R.WANTS_ROOM, 0, 1), drain: () => change(R.STATE, R.OPEN, R.DRAINING) };
  }

  #start(): Worker {
    const thread = new Worker(workerUrl("shared/pty/reader.worker"));
    thread.onmessage = ({ data: slot }) => this.#hear(slot);
    thread.onerror = ({ message }) => trace(() => ({ kind: "pty", summary: `The reader failed: ${message}` }));
    thread.addEventListener("close", () => setTimeout(() => this.#restart(), RESTART_MS));
    thread.postMessage({ memory: this.#memory, wakeFd: this.#wakeFd } satisfies R.ReaderStart);
    if (this.#sinks.size === 0) thread.unref();
    return thread;
  }

  #restart(): void {
    this.#thread = this.#start();
    // The dead thread's last messages may be lost.
    for (const slot of [...this.#sinks.keys()]) this.#hear(slot);
  }

  #wake(): void {
    libc.write(this.#wakeFd, ONE, ONE.byteLength);
  }

  #hear(slot: number): void {
    this.#sinks.get(slot)?.writable();
    if (!this.#backlog.has(slot) && !this.#paused.has(slot)) this.#serve(slot);
  }

  #serve(slot: number): void {
    const sink = this.#sinks.get(slot);
    if (!sink) return;
    const at = slot * R.FIELDS;
    const table = this.#table;
    const ended = Atomics.load(table, at + R.STATE) === R.ENDED;
    const tail = Atomics.load(table, at + R.TAIL);
    const waiting = (Atomics.load(table, at + R.HEAD) - tail) | 0;
    const now = performance.now();
    const givesWay = !ended && now < this.#typing.until && slot !== this.#typing.slot;
    let taken = 0;
    if (waiting > 0) {
      const offset = tail & (R.RING_BYTES - 1);
      const from = slot * R.RING_BYTES + offset;
      const length = Math.min(waiting, R.RING_BYTES - offset, givesWay ? TYPING.bytes : waiting);
      taken = deliver(sink, this.#rings.subarray(from, from + length), now + SLICE_MS);
      Atomics.add(table, at + R.TAIL, taken);
      if (Atomics.exchange(table, at + R.STALLED, 0) === 1) this.#wake();
      this.#collect(taken);
    }
    if (givesWay && waiting >= TYPING.floodBytes) this.#pause(slot);
    else if (taken < waiting) this.#defer(slot);
    else if (ended) this.#release(slot, sink);
    else {
      Atomics.store(table, at + R.WANTS_OUTPUT, 1);
      // Output that came before the flag was set brings no message.
      if (Atomics.load(table, at + R.HEAD) !== ((tail + taken) | 0)) this.#defer(slot);
    }
  }

  #collect(bytes: number): void {
    this.#uncollected += bytes;
    if (this.#uncollected < COLLECT_BYTES) return;
    this.#uncollected = 0;
    edenGC();
  }

  #pause(slot: number): void {
    this.#paused.add(slot);
    setTimeout(() => {
      this.#paused.delete(slot);
      this.#serve(slot);
    }, TYPING.pauseMs);
  }

  /** One slice for each turn of the event loop. */
  #defer(slot: number): void {
    this.#backlog.add(slot);
    if (this.#scheduled) return;
    this.#scheduled = true;
    setImmediate(this.#next);
  }

  readonly #next = (): void => {
    const [slot] = this.#backlog;
    this.#scheduled = slot !== undefined && this.#backlog.size > 1;
    if (this.#scheduled) setImmediate(this.#next);
    if (slot === undefined) return;
    this.#backlog.delete(slot);
    this.#serve(slot);
  };

  #release(slot: number, sink: Sink): void {
    Atomics.store(this.#table, slot * R.FIELDS + R.STATE, R.FREE);
    this.#sinks.delete(slot);
    if (this.#sinks.size === 0) this.#thread.unref();
    sink.ended();
  }
}
