import { readdirSync, readFileSync } from "node:fs";
import type { TestTerminal } from "../../test/support/terminal.ts";

export function percentile(samples: readonly number[], fraction: number): number {
  const sorted = samples.toSorted((a, b) => a - b);
  return sorted[Math.min(sorted.length - 1, Math.floor(sorted.length * fraction))] ?? Number.NaN;
}

export function median(samples: readonly number[]): number {
  return percentile(samples, 0.5);
}

export async function elapsedMs(work: () => unknown): Promise<number> {
  const started = performance.now();
  await work();
  return performance.now() - started;
}

/** Each contender's median, taking turns so that a noisy moment hits them all. The first round only warms up. */
export async function medians<Name extends string>(
  rounds: number,
  contenders: Record<Name, () => Promise<number>>,
): Promise<Record<Name, number>> {
  const samples = Object.entries<() => Promise<number>>(contenders).map(([name, sample]) => ({
    name,
    sample,
    taken: [] as number[],
  }));
  for (let round = 0; round <= rounds; round++) {
    for (const { sample, taken } of samples) taken.push(await sample());
  }
  return Object.fromEntries(samples.map(({ name, taken }) => [name, median(taken.slice(1))])) as Record<Name, number>;
}

/** Time and bytes from `trigger` until `marker` arrives. The screen model waits meanwhile, so it costs no CPU. */
export function untilOutput(
  terminal: TestTerminal,
  marker: string,
  trigger: () => void,
): Promise<{ ms: number; bytes: number }> {
  return new Promise((resolve, reject) => {
    let bytes = 0;
    let tail: Buffer = Buffer.alloc(0);
    const timer = setTimeout(
      () => reject(new Error(`No "${marker}" in 120 s. The screen before:\n${terminal.text()}`)),
      120_000,
    );
    const restore = terminal.divert((chunk) => {
      bytes += chunk.length;
      tail = Buffer.concat([tail.subarray(-64), chunk]);
      if (!tail.includes(marker)) return;
      resolve({ ms: performance.now() - started, bytes });
      clearTimeout(timer);
      restore();
    });
    const started = performance.now();
    trigger();
  });
}

/** Milliseconds from each key to its echo. The focused pane must echo what is typed, as `cat` does. */
export async function echoSamples(terminal: TestTerminal, keys: number): Promise<number[]> {
  const samples: number[] = [];
  for (let index = 0; index < keys; index++) {
    // Neither character occurs in an escape sequence; the uneven gap keeps keys out of step with frame timers.
    const key = index % 2 === 0 ? "&" : "^";
    samples.push((await untilOutput(terminal, key, () => terminal.type(key))).ms);
    await Bun.sleep(15 + ((index * 7) % 11));
    if (index % 50 !== 49) continue;
    terminal.type("\x15");
    await terminal.waitFor((text) => !text.includes("&^"));
  }
  return samples;
}

export function residentMb(pids: readonly number[]): number {
  const kilobytes = pids.map((pid) => Number(/VmRSS:\s*(\d+)/.exec(readFileSync(`/proc/${pid}/status`, "utf8"))?.[1]));
  return kilobytes.reduce((sum, each) => sum + each, 0) / 1024;
}

function cpuNanoseconds(pids: readonly number[]): number {
  const threads = pids.flatMap((pid) =>
    readdirSync(`/proc/${pid}/task`).map((task) => `/proc/${pid}/task/${task}/schedstat`),
  );
  return threads.reduce((sum, path) => sum + Number.parseInt(readFileSync(path, "utf8"), 10), 0);
}

/** The share of one core that these processes use over the next `seconds`. */
export async function cpuPercent(pids: readonly number[], seconds: number): Promise<number> {
  const before = cpuNanoseconds(pids);
  await Bun.sleep(seconds * 1000);
  return Math.max(0, cpuNanoseconds(pids) - before) / (seconds * 1e7);
}
