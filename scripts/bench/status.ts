import { appendFileSync } from "node:fs";
import { CAPSULE } from "../lib/root.ts";
import { cpuPercent, elapsedMs, medians, percentile, untilOutput } from "./measure.ts";
import { type Multiplexer, startMultiplexer } from "./mux/multiplexers.ts";
import { endlessFlood, generate } from "./mux/workloads.ts";
import type { Row } from "./report.ts";
import { compileEmptyProgram } from "./startup.ts";

const CLEAR = "\x1b[H\x1b[2J";
const IDLE = `${CLEAR}› Ask\n  ? for shortcuts`;
/** Each is what an agent prints, and the glyph that its tab then gets. */
const CHANGES = {
  report: [
    ["\x1b]7501;state=working\x07", "▶"],
    ["\x1b]7501;state=blocked\x07", "●"],
    ["\x1b]7501;state=done\x07", "○"],
  ],
  "screen change": [
    [`${CLEAR}› Ask\n  esc to interrupt`, "▶"],
    [`${CLEAR}› 1. Yes\n  Press enter to confirm or esc to cancel`, "●"],
    [IDLE, "○"],
  ],
} as const;

/** Opens a hidden tab that passes for Codex, and gives a function that makes it print. */
async function openAgent({ sandbox, openHiddenTab }: Multiplexer, name: string): Promise<(text: string) => void> {
  const output = sandbox.write(name, IDLE);
  await openHiddenTab(`exec bash -c 'exec -a codex tail -f ${output}'`);
  return (text) => appendFileSync(output, text);
}

async function changeMs(kind: keyof typeof CHANGES, rounds: number): Promise<number[]> {
  await using jackin = await startMultiplexer("jackin");
  const print = await openAgent(jackin, "agent");
  await jackin.terminal.waitFor("◆");
  await jackin.openHiddenTab(endlessFlood(jackin.sandbox.write("flood", generate("plain", 10))));
  const samples: number[] = [];
  for (let round = 0; round < rounds; round++) {
    for (const [text, glyph] of CHANGES[kind]) {
      samples.push((await untilOutput(jackin.terminal, glyph, () => print(text))).ms);
      await Bun.sleep(23);
    }
  }
  return samples;
}

export default async function* status(): AsyncIterable<Row> {
  for (const [kind, rounds, atMost] of [
    ["report", 30, 100],
    ["screen change", 5, 1000],
  ] as const) {
    const ours = percentile(await changeMs(kind, rounds), 1);
    yield { measure: `${kind} to tab glyph beside a flood, slowest`, unit: "ms", ours, target: { atMost } };
  }

  await using jackin = await startMultiplexer("jackin");
  const { sandbox, serverPid, terminal } = jackin;
  const empty = await compileEmptyProgram(sandbox);
  const env = { ...sandbox.env, JACKIN_SESSION_ID: "1", JACKIN_STATUS_SOCKET: `${sandbox.home}/agent.sock` };
  const time = (argv: string[]) => (): Promise<number> => elapsedMs(() => Bun.spawnSync(argv, { env }));
  const { ours, ...peers } = await medians(100, {
    ours: time([CAPSULE, "report-event", "--event", "working"]),
    empty: time([empty]),
  });
  await terminal.waitFor("▶");
  yield { measure: "one hook call", unit: "ms", ours, peers, target: { atMost: 2, peer: "empty" } };

  for (let tab = 0; tab < 10; tab++) await openAgent(jackin, `agent-${tab}`);
  await terminal.waitFor("◆");
  await Bun.sleep(10_000);
  const percent = await cpuPercent([serverPid, terminal.child.pid], 10);
  yield { measure: "CPU, ten idle agent panes", unit: "%", ours: percent, target: { atMost: 0.5 } };
}
