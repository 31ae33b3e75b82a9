import { randomBelow } from "../../lib/random.ts";

const WORDS =
  "build error module return const async await import export function value stream buffer 404 0x1f src/app.ts".split(
    " ",
  );
const WIDE = ["日本語の", "終端", "多重化", "한국어", "测试文本", "🚀", "✅", "👍🏽", "🇯🇵", "👩‍💻", "café", "ok"];

type Random = ReturnType<typeof randomBelow>;

function words(random: Random, from: readonly string[], count: number): string[] {
  return Array.from({ length: count }, () => from[random(from.length)] ?? "");
}

/** Each makes one piece: a line of up to 150 columns, or a whole frame. */
export const WORKLOADS = {
  plain: (random: Random): string => `${words(random, WORDS, 6 + random(14)).join(" ")}\n`,
  "24-bit colour": (random: Random): string => {
    const coloured = words(random, WORDS, 6 + random(14)).map(
      (word) => `\x1b[38;2;${random(256)};${random(256)};${random(256)}m${word}`,
    );
    return `${coloured.join(" ")}\x1b[0m\n`;
  },
  "CJK and emoji": (random: Random): string => `${words(random, WIDE, 8 + random(14)).join(" ")}\n`,
  "in-place redraw": (random: Random): string =>
    Array.from(
      { length: 40 },
      (_, row) => `\x1b[${row + 1};1H\x1b[3${1 + random(7)}m${words(random, WORDS, 16).join(" ")}\x1b[0m\x1b[K`,
    ).join(""),
};

/** About `megabytes` of a workload. A megabyte is generated and repeated, which is far more than any screen holds. */
export function generate(name: keyof typeof WORKLOADS, megabytes: number): Buffer {
  const random = randomBelow(1);
  const pieces: Buffer[] = [];
  for (let size = 0; size < 1e6; size += pieces.at(-1)?.length ?? 0) pieces.push(Buffer.from(WORKLOADS[name](random)));
  return Buffer.concat(Array(megabytes).fill(Buffer.concat(pieces)));
}

/** A shell loop that floods its pane until the pane closes. */
export function endlessFlood(path: string): string {
  return `while cat ${path}; do :; done`;
}
