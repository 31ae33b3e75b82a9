import { median, medians, untilOutput } from "../measure.ts";
import type { Row } from "../report.ts";
import { type Multiplexer, PROMPT, startMultiplexer } from "./multiplexers.ts";
import { generate, WORKLOADS } from "./workloads.ts";

const MEGABYTES = 20;
const ROUNDS = 3;
// No workload holds this character, so no renderer can skip a cell of it as unchanged.
const LAST_LINE = "########";

export default async function* flood(): AsyncIterable<Row> {
  await using jackin = await startMultiplexer("jackin");
  await using tmux = await startMultiplexer("tmux");
  await using zellij = await startMultiplexer("zellij");
  for (const name of Object.keys(WORKLOADS) as (keyof typeof WORKLOADS)[]) {
    const content = generate(name, MEGABYTES);
    const path = jackin.sandbox.write("flood", Buffer.concat([content, Buffer.from(`\n${LAST_LINE}\n`)]));
    const sent = { ours: [] as number[], tmux: [] as number[], zellij: [] as number[] };
    const contender =
      ({ terminal }: Multiplexer, kilobytes: number[]) =>
      async (): Promise<number> => {
        const { ms, bytes } = await untilOutput(terminal, LAST_LINE, () => terminal.type(`cat ${path}\r`));
        kilobytes.push(bytes / 1000);
        await terminal.waitFor(LAST_LINE);
        terminal.type("printf '\\033[H\\033[J'\r");
        await terminal.waitFor((text) => text.includes(PROMPT) && !text.includes(LAST_LINE));
        return content.length / 1000 / ms;
      };
    const { ours, ...peers } = await medians(ROUNDS, {
      ours: contender(jackin, sent.ours),
      tmux: contender(tmux, sent.tmux),
      zellij: contender(zellij, sent.zellij),
    });
    yield { measure: `${name}: throughput`, unit: "MB/s", ours, peers, target: { atLeast: 2, peer: "best" } };
    yield {
      measure: `${name}: sent to the terminal`,
      unit: "kB",
      ours: median(sent.ours),
      peers: { tmux: median(sent.tmux), zellij: median(sent.zellij) },
      target: { atMost: 0.5, peer: "zellij" },
    };
  }
}
