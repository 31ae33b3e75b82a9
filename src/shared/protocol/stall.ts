import type { Cancel, Clock } from "../clock.ts";

const FRAME_READ_MS = 10_000;

/** Notices a peer that stops in the middle of a frame. It keeps one timer, however many reads a frame takes. */
export class StallWatch {
  #since: number | undefined;
  #cancel: Cancel | undefined;

  constructor(
    private readonly clock: Clock,
    private readonly stalled: () => void,
  ) {}

  /** After each read, and whenever reading stops or starts: whether the rest of a frame is due. */
  expect(due: boolean): void {
    this.#since = due ? this.clock.now() : undefined;
    if (due) this.#cancel ??= this.clock.after(FRAME_READ_MS, () => this.#check());
  }

  stop(): void {
    this.#cancel?.();
  }

  #check(): void {
    this.#cancel = undefined;
    if (this.#since === undefined) return;
    const left = this.#since + FRAME_READ_MS - this.clock.now();
    if (left > 0) this.#cancel = this.clock.after(left, () => this.#check());
    else this.stalled();
  }
}
