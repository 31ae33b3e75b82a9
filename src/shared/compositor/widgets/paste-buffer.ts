import type { PasteEvent } from "../../input/events.ts";

/** Far more than any field takes; the rest of a longer paste is dropped. */
const MOST_BYTES = 64 * 1024;

/** Gathers the pieces of a paste that is meant for a field. */
export class PasteBuffer {
  #bytes = Buffer.alloc(0);

  /** The text, once the paste has ended. */
  take(event: PasteEvent): string | undefined {
    if (event.phase === "end") return this.#bytes.toString();
    if (event.phase === "start") this.#bytes = Buffer.alloc(0);
    else if (this.#bytes.length < MOST_BYTES) {
      this.#bytes = Buffer.concat([this.#bytes, event.raw.subarray(0, MOST_BYTES - this.#bytes.length)]);
    }
    return undefined;
  }
}
