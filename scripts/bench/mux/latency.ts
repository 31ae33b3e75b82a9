import { echoSamples, median, medians, percentile } from "../measure.ts";
import type { Row } from "../report.ts";
import { type Multiplexer, PROMPT, startMultiplexer } from "./multiplexers.ts";
import { endlessFlood, generate } from "./workloads.ts";

async function echo(name: Parameters<typeof startMultiplexer>[0], flooded: boolean): Promise<number[]> {
  await using multiplexer = await startMultiplexer(name);
  if (flooded) await multiplexer.openHiddenTab(endlessFlood(multiplexer.sandbox.write("flood", generate("plain", 10))));
  await echoSamples(multiplexer.terminal, 50);
  return await echoSamples(multiplexer.terminal, flooded ? 400 : 150);
}

/** From starting the client to the pane's prompt arriving, with the terminal answering queries meanwhile. */
async function attachMs(multiplexer: Multiplexer): Promise<number> {
  const started = performance.now();
  const terminal = multiplexer.attach();
  const ms = (await terminal.arrival(PROMPT)) - started;
  await terminal.close();
  return ms;
}

async function attach(): Promise<Row> {
  await using jackin = await startMultiplexer("jackin");
  await using tmux = await startMultiplexer("tmux");
  await Promise.all([jackin.terminal.close(), tmux.terminal.close()]);
  const { ours, ...peers } = await medians(25, { ours: () => attachMs(jackin), tmux: () => attachMs(tmux) });
  return { measure: "attach to first frame", unit: "ms", ours, peers, target: { atMost: 1.5, peer: "tmux" } };
}

export default async function* latency(): AsyncIterable<Row> {
  yield {
    measure: "key echo p50, idle",
    unit: "ms",
    ours: median(await echo("jackin", false)),
    peers: { tmux: median(await echo("tmux", false)), zellij: median(await echo("zellij", false)) },
    target: { atMost: 2, peer: "tmux" },
  };
  const [ours, tmux] = [await echo("jackin", true), await echo("tmux", true)];
  for (const [rank, atMost] of [
    [50, 1],
    [99, 1.5],
  ] as const) {
    yield {
      measure: `key echo p${rank}, beside a flooding tab`,
      unit: "ms",
      ours: percentile(ours, rank / 100),
      peers: { tmux: percentile(tmux, rank / 100) },
      target: { atMost, peer: "tmux" },
    };
  }
  yield await attach();
}
