import { appendFileSync, mkdirSync } from "node:fs";
import { claudeReply } from "../../test/support/usage.ts";
import { CAPSULE } from "../lib/root.ts";
import { cpuPercent, echoSamples, elapsedMs, percentile, residentMb } from "./measure.ts";
import { type Multiplexer, startMultiplexer } from "./mux/multiplexers.ts";
import type { Row } from "./report.ts";

const TEXT = "word ".repeat(300);
/** Past the time for which the reading thread lingers. */
const QUIET_MS = 30_000;

/** Opens a tab whose program passes for Claude Code in that conversation, and waits until the daemon knows. */
async function openAgent({ sandbox, openHiddenTab }: Multiplexer, conversation: string, state: string): Promise<void> {
  const session = JSON.stringify({ sessionId: conversation, cwd: "app" });
  const sessions = `${sandbox.home}/.claude/sessions`;
  const report = `mkdir -p ${sessions}; echo '${session}' > ${sessions}/$$.json; ${CAPSULE} report-event --event ${state}`;
  const program = sandbox.write(`${conversation}/claude`, `#!/bin/sh\n${report}\ntouch ${conversation}\ncat\n`, 0o755);
  await openHiddenTab(`exec ${program}`);
  await sandbox.sh(`until [ -e ${conversation} ]; do sleep 0.05; done`);
}

/** Writes replies that are all to be counted, and gives their number. */
function writeTranscript(path: string, megabytes: number): number {
  const at = Date.now() + 3_600_000;
  let replies = 0;
  for (let bytes = 0; bytes < megabytes * 1e6; ) {
    const lines = Array.from({ length: 100 }, () => claudeReply(`msg_${++replies}`, at + replies, { text: TEXT })).join(
      "",
    );
    appendFileSync(path, lines);
    bytes += lines.length;
  }
  return replies;
}

/** Types while the daemon reads a transcript of that size. */
async function reading(megabytes: number): Promise<{ keys: number[]; ms: number; peakMb: number }> {
  await using jackin = await startMultiplexer("jackin");
  const { sandbox, terminal, serverPid } = jackin;
  const folder = `${sandbox.home}/.claude/projects/app`;
  mkdirSync(folder, { recursive: true });
  const replies = writeTranscript(`${folder}/large.jsonl`, megabytes);
  await echoSamples(terminal, 50);
  await openAgent(jackin, "large", "working");
  let peakMb = residentMb([serverPid]);
  const sampler = setInterval(() => {
    peakMb = Math.max(peakMb, residentMb([serverPid]));
  }, 50);
  let done = false;
  const counting = elapsedMs(async () => {
    const { total } = JSON.parse(await sandbox.must([CAPSULE, "token-usage"]));
    if (total.input_tokens !== replies * 100) throw new Error(`${replies} replies gave ${total.input_tokens} tokens.`);
  }).finally(() => {
    done = true;
    clearInterval(sampler);
  });
  const keys: number[] = [];
  do keys.push(...(await echoSamples(terminal, 50)));
  while (!done);
  return { keys, ms: await counting, peakMb };
}

async function idle(): Promise<Row> {
  await using jackin = await startMultiplexer("jackin");
  const folder = `${jackin.sandbox.home}/.claude/projects/app`;
  mkdirSync(folder, { recursive: true });
  for (let pane = 0; pane < 10; pane++) {
    writeTranscript(`${folder}/idle${pane}.jsonl`, 10);
    await openAgent(jackin, `idle${pane}`, "idle");
  }
  await Bun.sleep(QUIET_MS);
  const ours = await cpuPercent([jackin.serverPid], 10);
  return { measure: "CPU, ten idle agents with 10 MB transcripts", unit: "%", ours, target: { atMost: 0.5 } };
}

export default async function* usage(): AsyncIterable<Row> {
  const [small, large, huge] = [await reading(0.1), await reading(100), await reading(1000)];
  yield {
    measure: "slowest key echo, reading a 100 MB transcript",
    unit: "ms",
    ours: percentile(large.keys, 1),
    peers: { "0.1 MB": percentile(small.keys, 1), "1 GB": percentile(huge.keys, 1) },
    target: { atMost: 10 },
  };
  yield {
    measure: "reading a 100 MB transcript",
    unit: "ms",
    ours: large.ms,
    peers: { "0.1 MB": small.ms, "1 GB": huge.ms },
  };
  yield {
    measure: "peak memory, reading a 1 GB transcript",
    unit: "MB",
    ours: huge.peakMb,
    peers: { "0.1 MB": small.peakMb, "100 MB": large.peakMb },
    target: { atMost: 1.1, peer: "100 MB" },
  };
  yield await idle();
}
