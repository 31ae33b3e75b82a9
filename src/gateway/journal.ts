import type { Clock } from "../shared/clock.ts";
import type { Decision } from "../shared/gateway/config.ts";
import { formatTarget, type Target } from "../shared/gateway/rules.ts";
import { Signal } from "../shared/signal.ts";

const WINDOW_MS = 10_000;
const MOST_IN_WINDOW = 500;

/** Decisions worth telling: the same one at most once in ten seconds, and no more than a person could read. */
export class Journal {
  readonly recorded = new Signal<Decision>();
  readonly #told = new Set<string>();
  #since = Number.NEGATIVE_INFINITY;

  constructor(private readonly clock: Clock) {}

  record(where: Target, verdict: Decision["verdict"]): void {
    if (this.clock.now() - this.#since > WINDOW_MS) {
      this.#since = this.clock.now();
      this.#told.clear();
    }
    const target = formatTarget(where);
    const key = `${verdict} ${target}`;
    if (this.#told.has(key) || this.#told.size >= MOST_IN_WINDOW) return;
    this.#told.add(key);
    this.recorded.emit({ at: this.clock.wall(), target, verdict });
  }
}
