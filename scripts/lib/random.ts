const MODULUS = 2147483647;

/** A fixed sequence of whole numbers for each seed from 1 up. */
export function randomBelow(seed: number): (below: number) => number {
  let state = seed;
  return (below) => {
    state = (state * 48271) % MODULUS;
    return state % below;
  };
}
