/** A Clock that moves only when told to. */
export class ManualClock {
  #now = 0;
  #timers = new Set<{ at: number; run: () => void }>();

  now() {
    return this.#now;
  }

  wall() {
    return Date.UTC(2027, 0, 1) + this.#now;
  }

  after(ms: number, run: () => void) {
    const timer = { at: this.#now + ms, run };
    this.#timers.add(timer);
    return () => void this.#timers.delete(timer);
  }

  advance(ms: number) {
    const end = this.#now + ms;
    for (;;) {
      const [next] = [...this.#timers].filter(({ at }) => at <= end).sort((a, b) => a.at - b.at);
      if (!next) break;
      this.#timers.delete(next);
      this.#now = Math.max(this.#now, next.at);
      next.run();
    }
    this.#now = end;
  }
}
