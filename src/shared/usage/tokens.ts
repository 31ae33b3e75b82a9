import * as v from "valibot";
import { Tokens } from "../protocol/messages/usage.ts";

export const NO_TOKENS: Tokens = { input: 0, output: 0, cacheRead: 0, cacheWrite: 0, cost: 0 };

/** In the instance's state folder, so that totals outlive the daemon. */
export const TOTALS_FILE = "usage.json";
export const TOTALS_FORMAT = { name: "usage record", version: 1, schema: v.object({ total: Tokens }) };

function combine(a: Tokens, b: Tokens, by: (a: number, b: number) => number): Tokens {
  return {
    input: by(a.input, b.input),
    output: by(a.output, b.output),
    cacheRead: by(a.cacheRead, b.cacheRead),
    cacheWrite: by(a.cacheWrite, b.cacheWrite),
    cost: by(a.cost, b.cost),
  };
}

export function addTokens(a: Tokens, b: Tokens): Tokens {
  return combine(a, b, (x, y) => x + y);
}

/** By how much each count of `now` exceeds that of `before`. */
export function growth(now: Tokens, before: Tokens): Tokens {
  return combine(now, before, (x, y) => Math.max(0, x - y));
}

export function tokenCount({ input, output, cacheRead, cacheWrite }: Tokens): number {
  return input + output + cacheRead + cacheWrite;
}
