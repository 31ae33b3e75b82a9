import type { Cancel } from "./clock.ts";

/** The listening side of a Signal, for owners that keep `emit` to themselves. */
export interface Listenable<T = void> {
  on(listener: (value: T) => void): Cancel;
}

/** One typed event. A listener that throws is reported as uncaught, and stops neither the emitter nor the others. */
export class Signal<T = void> implements Listenable<T> {
  // Replaced, never mutated, so that a listener may subscribe or cancel during an emit.
  #listeners: readonly ((value: T) => void)[] = [];

  on(listener: (value: T) => void): Cancel {
    this.#listeners = [...this.#listeners, listener];
    return () => {
      this.#listeners = this.#listeners.filter((other) => other !== listener);
    };
  }

  emit(value: T): void {
    for (const listener of this.#listeners) {
      try {
        listener(value);
      } catch (error) {
        queueMicrotask(() => {
          throw error;
        });
      }
    }
  }
}
