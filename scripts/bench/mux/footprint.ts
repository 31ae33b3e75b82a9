import { existsSync } from "node:fs";
import { until } from "../../../test/support/wait.ts";
import { cpuPercent, residentMb } from "../measure.ts";
import type { Row } from "../report.ts";
import { type Multiplexer, startMultiplexer } from "./multiplexers.ts";
import { endlessFlood, generate } from "./workloads.ts";

const SETTLE_MS = 3000;
const QUIET_MS = 30_000;

function processes({ serverPid, terminal }: Multiplexer): number[] {
  return [serverPid, terminal.child.pid];
}

async function fillTenPanes(multiplexer: Multiplexer): Promise<void> {
  const { sandbox, terminal } = multiplexer;
  const history = sandbox.write("history", generate("plain", 2));
  terminal.type(`cat ${history}; touch 0\r`);
  for (let tab = 1; tab < 10; tab++) await multiplexer.openHiddenTab(`cat ${history}; touch ${tab}; exec cat`);
  for (let tab = 0; tab < 10; tab++) await until(() => existsSync(`${sandbox.project}/${tab}`), `tab ${tab} to fill`);
}

export default async function* footprint(): AsyncIterable<Row> {
  await using jackin = await startMultiplexer("jackin");
  await using tmux = await startMultiplexer("tmux");
  await using zellij = await startMultiplexer("zellij");
  await Bun.sleep(SETTLE_MS);
  const groups = {
    server: (multiplexer: Multiplexer): number[] => [multiplexer.serverPid],
    "server and client": processes,
  };
  for (const [name, pids] of Object.entries(groups)) {
    yield {
      measure: `resident memory, fresh ${name}`,
      unit: "MB",
      ours: residentMb(pids(jackin)),
      peers: { tmux: residentMb(pids(tmux)), zellij: residentMb(pids(zellij)) },
      target: { atMost: 0.5, peer: "zellij" },
    };
  }

  await fillTenPanes(jackin);
  await fillTenPanes(tmux);
  await Bun.sleep(SETTLE_MS);
  yield {
    measure: "resident memory, ten panes of full history",
    unit: "MB",
    ours: residentMb(processes(jackin)),
    peers: { tmux: residentMb(processes(tmux)) },
    target: { atMost: 400 },
  };
  await Bun.sleep(QUIET_MS - SETTLE_MS);
  const [ours, peer] = await Promise.all([cpuPercent(processes(jackin), 10), cpuPercent(processes(tmux), 10)]);
  yield { measure: "CPU, ten idle panes", unit: "%", ours, peers: { tmux: peer }, target: { atMost: 0.2 } };

  jackin.terminal.type(`${endlessFlood(jackin.sandbox.write("flood", generate("24-bit colour", 10)))}\r`);
  await Bun.sleep(5000);
  const early = residentMb(processes(jackin));
  await Bun.sleep(15_000);
  yield {
    measure: "resident memory, 20 s into a flood",
    unit: "MB",
    ours: residentMb(processes(jackin)),
    peers: { "itself at 5 s": early },
    target: { atMost: 1.05, peer: "itself at 5 s" },
  };
}
