/** Above this much queued input, writers are asked to wait. */
const HIGH_WATER = 256 * 1024;
/** The kernel takes about this much at a time, so small writes are merged up to it. */
const BLOCK = 4096;

export interface InputPort {
  /** How many bytes were taken, which is 0 when there is no room. */
  write(bytes: Uint8Array): number | "failed";
  /** Asks for a `flush` when there is room again. */
  awaitRoom(): void;
}

/** Input on its way to a program, in order, without ever blocking. */
export class InputQueue {
  #chunks: Uint8Array[] = [];
  #size = 0;
  #closed = false;
  #drained: PromiseWithResolvers<void> | undefined;

  constructor(private readonly port: InputPort) {}

  get full(): boolean {
    return this.#size > HIGH_WATER;
  }

  write(input: Uint8Array | string): boolean {
    if (this.#closed || input.length === 0) return !this.full;
    // Copied, since the caller may reuse its buffer.
    const bytes = typeof input === "string" ? Buffer.from(input) : new Uint8Array(input);
    const last = this.#chunks.at(-1);
    this.#size += bytes.length;
    if (last && last.length + bytes.length <= BLOCK) this.#chunks.splice(-1, 1, Buffer.concat([last, bytes]));
    else this.#chunks.push(bytes);
    if (!last) this.flush();
    return !this.full;
  }

  flush(): void {
    for (let chunk = this.#chunks[0]; chunk; chunk = this.#chunks[0]) {
      const taken = this.port.write(chunk);
      if (taken === "failed") {
        this.close();
        return;
      }
      this.#size -= taken;
      if (taken < chunk.length) {
        this.#chunks[0] = chunk.subarray(taken);
        this.port.awaitRoom();
        return;
      }
      this.#chunks.shift();
    }
    this.#drained?.resolve();
    this.#drained = undefined;
  }

  drained(): Promise<void> {
    if (this.#size === 0) return Promise.resolve();
    this.#drained ??= Promise.withResolvers();
    return this.#drained.promise;
  }

  /** Drops what is queued and all later input, and releases those who wait. */
  close(): void {
    this.#closed = true;
    this.#chunks = [];
    this.#size = 0;
    this.flush();
  }
}
