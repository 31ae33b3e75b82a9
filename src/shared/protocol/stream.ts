import * as v from "valibot";
import { JackinError } from "../errors.ts";
import { decodeJson, Failure, fromFailure, KIND, protocolError, toFailure } from "./frame.ts";

/** What a sender may have unread at the other end. */
const WINDOW = 1024 * 1024;
/** The most that a key can find ahead of it in the outbox. */
const MAX_DATA = 128 * 1024;
/** The least that a frame costs of the window, so that tiny frames cannot pile up without bound. */
const MIN_COST = 256;
const Credit = v.pipe(v.number(), v.integer(), v.minValue(1), v.maxValue(WINDOW));

type Send = (kind: number, payload: string | Uint8Array, urgent: boolean) => void;

/** Two-way bytes inside a Link. It is finished once both sides have ended it, or either has aborted it. */
export class Stream implements AsyncIterable<Buffer> {
  /** What the peer gave to `end`; unchecked, and set once reading has finished. */
  trailer: unknown;
  readonly #aborter = new AbortController();
  #unread: Buffer[] = [];
  #sendCredit = WINDOW;
  #receiveCredit = WINDOW;
  #consumed = 0;
  #sentEnd = false;
  #gotEnd = false;
  #wake: PromiseWithResolvers<void> | undefined;

  constructor(
    private readonly send: Send,
    private readonly release: () => void,
  ) {}

  /** Aborted, with a JackinError as the reason, when either side aborts or the link closes. */
  get signal(): AbortSignal {
    return this.#aborter.signal;
  }

  /** Resolves when the peer has room for all of it and `bytes` may be reused. Await each write before the next. */
  async write(bytes: Uint8Array): Promise<void> {
    for (let offset = 0; offset < bytes.length; ) {
      this.signal.throwIfAborted();
      const size = Math.min(bytes.length - offset, MAX_DATA);
      const cost = Math.max(size, MIN_COST);
      if (cost > this.#sendCredit) {
        await this.#changed();
        continue;
      }
      this.#sendCredit -= cost;
      this.send(KIND.data, bytes.subarray(offset, offset + size), false);
      offset += size;
    }
  }

  /** Ends this side's writing; reading goes on. */
  end(trailer: unknown = null): void {
    if (this.#sentEnd || this.signal.aborted) return;
    this.#sentEnd = true;
    this.send(KIND.end, JSON.stringify(trailer), false);
    if (this.#gotEnd) this.release();
  }

  /** Fails both directions, at both ends, with this error. */
  abort(error: unknown = new JackinError("cancelled", "Cancelled.")): void {
    if (this.signal.aborted || (this.#sentEnd && this.#gotEnd)) return;
    const failure = toFailure(error);
    this.send(KIND.abort, JSON.stringify(failure), true);
    this.fail(fromFailure(failure));
  }

  async *[Symbol.asyncIterator](): AsyncGenerator<Buffer> {
    for (;;) {
      const chunk = this.#unread.shift();
      if (chunk) {
        this.#grant(chunk.length);
        yield chunk;
      } else if (this.#gotEnd) {
        return;
      } else {
        this.signal.throwIfAborted();
        await this.#changed();
      }
    }
  }

  /** For the Link: a frame of this stream has arrived. */
  receive(kind: number, payload: Buffer): void {
    if (kind === KIND.data) {
      this.#receiveCredit -= Math.max(payload.length, MIN_COST);
      if (this.#receiveCredit < 0 || this.#gotEnd) throw protocolError("a stream sent more than it may");
      this.#unread.push(payload);
    } else if (kind === KIND.credit) {
      this.#sendCredit += decodeJson(Credit, payload)[0];
      if (this.#sendCredit > WINDOW) throw protocolError("a stream got more credit than it used");
    } else if (kind === KIND.end) {
      this.trailer = decodeJson(v.unknown(), payload)[0];
      this.#gotEnd = true;
      if (this.#sentEnd) this.release();
    } else {
      this.fail(fromFailure(decodeJson(Failure, payload)[0]));
    }
    this.#notify();
  }

  /** For the Link: stops the stream without telling the peer. What arrived whole, end included, stays readable. */
  fail(error: JackinError): void {
    if (!this.#gotEnd) this.#unread = [];
    this.release();
    this.#aborter.abort(error);
    this.#notify();
  }

  #grant(size: number): void {
    this.#consumed += Math.max(size, MIN_COST);
    if (this.#consumed < WINDOW / 4 || this.#gotEnd) return;
    this.#receiveCredit += this.#consumed;
    this.send(KIND.credit, String(this.#consumed), true);
    this.#consumed = 0;
  }

  #changed(): Promise<void> {
    this.#wake ??= Promise.withResolvers();
    return this.#wake.promise;
  }

  #notify(): void {
    this.#wake?.resolve();
    this.#wake = undefined;
  }
}
