import type { Cancel, Clock } from "../../shared/clock.ts";
import type { Tone } from "../../shared/compositor/theme.ts";
import { Signal } from "../../shared/signal.ts";

interface Remark {
  readonly text: string;
  readonly tone: Tone;
}

const SHOWN_MS = 8000;
const KEPT = 200;

/** What operations would have printed. The newest shows for a while above the hints. */
export class Journal {
  readonly changed = new Signal();
  readonly remarks: Remark[] = [];
  #fresh: Remark[] = [];
  #expire: Cancel | undefined;

  constructor(private readonly clock: Clock) {}

  add(text: string, tone: Tone = "text"): void {
    if (this.remarks.push({ text, tone }) > KEPT) this.remarks.shift();
    this.#fresh.push({ text, tone });
    this.#expire?.();
    this.#expire = undefined;
    this.changed.emit();
  }

  /** Shows a hint that is not worth keeping. */
  flash(text: string): void {
    this.settle();
    this.#fresh.push({ text, tone: "muted" });
  }

  /** The remark to show, and how many more came with it. Its time starts with this call, when it is first seen. */
  show(): (Remark & { more: number }) | undefined {
    const remark = this.#fresh.findLast(({ tone }) => tone === "warning" || tone === "danger") ?? this.#fresh.at(-1);
    if (remark) this.#expire ??= this.clock.after(SHOWN_MS, () => this.settle());
    return remark && { ...remark, more: this.#fresh.length - 1 };
  }

  settle(): void {
    this.#expire?.();
    this.#expire = undefined;
    this.#fresh = [];
    this.changed.emit();
  }
}
