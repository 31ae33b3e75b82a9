import { JackinError } from "../../shared/errors.ts";

interface Range {
  first: number;
  size: number;
}

// Outside the engine's own pools, which hold about thirty networks and which Compose projects need.
const POOLS = ["10.234.0.0/16", "172.16.128.0/17"];
const PREFIX = 28;
const SIZE = 2 ** (32 - PREFIX);

function parseRange(cidr: string): Range | undefined {
  const [, ...numbers] = (/^(\d+)\.(\d+)\.(\d+)\.(\d+)\/(\d+)$/.exec(cidr.trim()) ?? []).map(Number);
  const prefix = numbers.pop();
  if (prefix === undefined || prefix > 32 || numbers.some((byte) => byte > 255)) return undefined;
  const size = 2 ** (32 - prefix);
  const address = numbers.reduce((sum, byte) => sum * 256 + byte, 0);
  return { first: address - (address % size), size };
}

/**
 * Small subnets to try, none of them in `taken`. The order is random, so that launches at the same moment seldom want
 * the same one; the engine refuses the second when they do.
 */
export function* subnets(taken: readonly string[], pool?: string, random = Math.random): Generator<string> {
  const busy = taken.flatMap((cidr) => parseRange(cidr) ?? []);
  for (const cidr of pool ? [pool] : POOLS) {
    const range = parseRange(cidr);
    if (!range || range.size < SIZE) {
      throw new JackinError("bad-subnet-pool", `JACKIN_SUBNET_POOL is "${cidr}".`, {
        fix: `Give an IPv4 range of /${PREFIX} or larger, such as ${POOLS[0]}.`,
      });
    }
    const slots = range.size / SIZE;
    const start = Math.floor(random() * slots);
    // An odd stride visits each of a power of two of slots once.
    const stride = Math.floor(random() * slots) | 1;
    for (let step = 0; step < slots; step++) {
      const first = range.first + ((start + step * stride) % slots) * SIZE;
      if (busy.some((other) => first < other.first + other.size && other.first < first + SIZE)) continue;
      yield `${[24, 16, 8, 0].map((shift) => (first >>> shift) & 255).join(".")}/${PREFIX}`;
    }
  }
}
