import type { Cancel } from "../../shared/clock.ts";
import { cancelled } from "../../shared/errors.ts";
import type { Stream } from "../../shared/protocol/stream.ts";
import type { TransferOptions } from "../../shared/protocol/transfer.ts";
import type { Parts } from "../ui/parts.ts";

/** A transfer that is done before the first tick shows nothing. */
const TICK_MS = 200;
const MIB = 1024 * 1024;

/** The transfers under way, each with a toast that shows its progress and cancels it. */
export class Progress {
  readonly #streams = new Set<Stream>();
  #started = 0;

  constructor(private readonly ui: Pick<Parts, "clock" | "toasts">) {}

  get any(): boolean {
    return this.#streams.size > 0;
  }

  cancelAll(): void {
    for (const stream of this.#streams) stream.abort(cancelled("Transfer cancelled."));
  }

  async track<T>(
    label: string,
    stream: Stream,
    size: number,
    move: (options: TransferOptions) => Promise<T>,
  ): Promise<T> {
    const { clock, toasts } = this.ui;
    const key = `transfer ${++this.#started}`;
    const click = (): void => stream.abort(cancelled("Transfer cancelled."));
    let moved = 0;
    let hide: Cancel | undefined;
    const tick = (): void => {
      const share = `${Math.floor((100 * moved) / (size || 1))}% of ${(size / MIB).toFixed(1)} MiB`;
      hide = toasts.show(`${label}: ${share}. Click to cancel.`, { key, click, ms: Number.POSITIVE_INFINITY });
      stop = clock.after(TICK_MS, tick);
    };
    let stop = clock.after(TICK_MS, tick);
    const onProgress = (bytes: number): void => {
      moved = bytes;
    };
    this.#streams.add(stream);
    try {
      return await move({ size, clock, onProgress });
    } finally {
      this.#streams.delete(stream);
      stop();
      hide?.();
    }
  }
}
