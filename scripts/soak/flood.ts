import assert from "node:assert/strict";
import { setTimeout as sleep } from "node:timers/promises";
import { startCapsule } from "../../test/support/capsule.ts";
import { median, residentMb } from "../bench/measure.ts";
import { endlessFlood, generate, WORKLOADS } from "../bench/mux/workloads.ts";
import { assertRestored, descriptors } from "./leaks.ts";
import type { Trial } from "./trial.ts";

const SAMPLES = 30;
const PATIENCE_MS = 120_000;
/** How far the last third's median may lie above the middle third's. Collections move the heap by about this much. */
const GROWTH = { share: 0.1, megabytes: 24 };

// Nothing here repeats, so that any table of links, colours, clusters, titles or notifications would grow for ever.
const NOVELTY = String.raw`awk 'BEGIN { for (i = 0; ; i++) {
  printf "\033]8;;https://example.test/%d\033\\\033[58;2;%d;%d;%d;4:3m%d\033[m\033]8;;\033\\ ", i, i % 251, i % 241, i % 239, i
  printf "%c\314%c\314%c\314%c\n", 97 + i % 26, 128 + i % 47, 128 + i % 43, 128 + i % 41
  if (i % 100 == 0) printf "\033]2;title %d\007\033]9;note %d\007\033[>1u\033[22t\033[6n", i, i
} }'`;

/** Six panes print as fast as they can, on screen by turns, while a seventh must go on answering. */
export default async function flood({ size: seconds, random, signal }: Trial): Promise<string> {
  await using capsule = await startCapsule();
  const names = Object.keys(WORKLOADS) as (keyof typeof WORKLOADS)[];
  const files = names.map((name, index) => capsule.sandbox.write(`flood-${index}`, generate(name, 1)));
  const scripts = [...files.map(endlessFlood), `LC_ALL=C ${NOVELTY}`, "cat /dev/urandom"];
  for (const script of scripts) await capsule.open(`stty -echo; ${script}`);
  const terminal = capsule.attach({ cols: 160, rows: 48, env: { JACKIN_PREFIX: "C-b" } });
  await terminal.waitFor("ready$", PATIENCE_MS);

  const watched = { daemon: capsule.daemon.pid, client: terminal.child.pid };
  const samples = Object.entries(watched).map(([name, pid]) => ({
    name,
    pid,
    mb: [] as number[],
    fds: [] as number[],
  }));
  const started = performance.now();
  const count = Math.min(SAMPLES, seconds);
  for (let sample = 1; sample <= count; sample++) {
    terminal.type(`\x02${1 + random(scripts.length)}`);
    await sleep(Math.max(0, started + (sample * seconds * 1000) / count - performance.now()), undefined, { signal });
    terminal.type(`\x020echo sample-$((${sample}))\r`);
    await terminal.waitFor(`sample-${sample}\n`, PATIENCE_MS);
    terminal.forgetOutput();
    for (const { pid, mb, fds } of samples) {
      mb.push(residentMb([pid]));
      fds.push(descriptors(pid));
    }
  }
  assert.equal(JSON.parse(await capsule.run("status", "--format", "json")).sessions.length, scripts.length + 1);
  terminal.type("\x02d");
  await assertRestored(terminal, 0);

  const third = (values: number[], which: number): number[] =>
    values.slice(Math.floor((which * count) / 3), Math.floor(((which + 1) * count) / 3));
  const seen = samples.map(({ name, mb, fds }) => {
    const [middle, last] = [median(third(mb, 1)), median(third(mb, 2))];
    const [before, after] = [Math.min(...third(fds, 1)), Math.min(...third(fds, 2))];
    const curve = `${name}: ${mb.map(Math.round).join(" ")} MB, descriptors ${before} then ${after}`;
    // In its first minutes the history is still filling.
    if (seconds >= 300) assert.ok(last <= middle * (1 + GROWTH.share) + GROWTH.megabytes, `Memory grows. ${curve}`);
    assert.ok(after <= before, `Descriptors grow. ${curve}`);
    return curve;
  });
  return seen.join("\n");
}
