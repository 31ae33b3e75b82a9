/** Frames on their way to a transport. Stream data goes last, so that it never delays a key or a frame. */
export class Outbox {
  #urgent: Uint8Array[] = [];
  #bulk: Uint8Array[] = [];
  /** The rest of a frame that the transport took in part; it must go before any other. */
  #partial: Uint8Array | undefined;
  #partialIsUrgent = false;
  #urgentBytes = 0;

  constructor(private readonly write: (bytes: Uint8Array) => number) {}

  /** Waiting bytes, not counting stream data, which credit bounds. */
  get backlog(): number {
    return this.#urgentBytes;
  }

  get empty(): boolean {
    return this.#partial === undefined;
  }

  send(frame: Uint8Array, urgent: boolean): void {
    (urgent ? this.#urgent : this.#bulk).push(frame);
    if (urgent) this.#urgentBytes += frame.length;
    if (this.empty) this.flush();
  }

  flush(): void {
    for (;;) {
      if (!this.#partial) {
        this.#partialIsUrgent = this.#urgent.length > 0;
        this.#partial = this.#urgent.shift() ?? this.#bulk.shift();
      }
      if (!this.#partial) return;
      const taken = Math.max(0, this.write(this.#partial));
      if (this.#partialIsUrgent) this.#urgentBytes -= taken;
      if (taken < this.#partial.length) {
        this.#partial = this.#partial.subarray(taken);
        return;
      }
      this.#partial = undefined;
    }
  }
}
