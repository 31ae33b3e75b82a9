import { randomBelow } from "../lib/random.ts";

/** One run of a scenario. Its choices follow from the seed; the machine's timing does not. */
export interface Trial {
  /** How many rounds, or for a flood how many seconds. */
  size: number;
  /** Ends it after the round, so that it still cleans up. */
  signal: AbortSignal;
  random(below: number): number;
  pick<T>(choices: readonly T[]): T;
}

/** Throws at the first thing lost, leaked or left unrestored. Otherwise it says what it saw. */
export type Scenario = (trial: Trial) => Promise<string>;

export function trialOf(size: number, seed: number, signal = new AbortController().signal): Trial {
  const random = randomBelow(seed);
  return { size, signal, random, pick: <T>(choices: readonly T[]) => choices[random(choices.length)] as T };
}

/** Runs each round, and names the one that failed. Gives how often each kind of round came up. */
export async function rounds<Kind extends string>(
  { size, signal, pick }: Trial,
  kinds: readonly Kind[],
  play: (kind: Kind, round: number) => Promise<void>,
): Promise<string> {
  const counts = new Map<Kind, number>();
  let deck: Kind[] = [];
  for (let round = 1; round <= size; round++) {
    signal.throwIfAborted();
    // Dealt without replacement, so that a short run meets every kind.
    if (deck.length === 0) deck = [...kinds];
    const kind = pick(deck);
    deck.splice(deck.indexOf(kind), 1);
    counts.set(kind, (counts.get(kind) ?? 0) + 1);
    await play(kind, round).catch((cause: Error) => {
      throw new Error(`Round ${round} (${kind}): ${cause.message}`, { cause });
    });
  }
  return [...counts].map(([kind, count]) => `${count} × ${kind}`).join(", ");
}
