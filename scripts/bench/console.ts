import { greet } from "../../src/shared/protocol/messages/hello.ts";
import { SendText } from "../../src/shared/protocol/messages/sessions.ts";
import { connectLink } from "../../src/shared/protocol/socket.ts";
import { docker, sandboxLabel } from "../../test/support/engine.ts";
import type { Instance } from "../../test/support/instances.ts";
import type { Sandbox } from "../../test/support/sandbox.ts";
import { cpuPercent, elapsedMs, median, medians, untilOutput } from "./measure.ts";
import type { Row } from "./report.ts";

const ROUNDS = 7;
const SIZE = { cols: 200, rows: 56 };
/** For the daemons to finish what a console asked of them, so that it is not billed to the next contender. */
const SETTLE_MS = 1500;

/** The console's rows of the fleet suite, on its live shell instances. The last of them is frozen throughout. */
export async function* consoleRows(sandbox: Sandbox, instances: readonly Instance[]): AsyncIterable<Row> {
  const [{ id }, frozen] = [instances.at(-2), instances.at(-1)] as [Instance, Instance];
  await docker(["kill", "--signal", "STOP", frozen.container]);
  const { ours, ps } = await medians(ROUNDS, {
    ps: () => elapsedMs(() => sandbox.must(["docker", "ps", "--filter", `label=${sandboxLabel(sandbox)}`])),
    async ours() {
      const started = performance.now();
      await using terminal = sandbox.terminal(["jackin"], SIZE);
      // The hints are the last row of a frame, and this one needs a selected instance.
      const ms = (await terminal.arrival("eject")) - started;
      await terminal.waitFor((text) => instances.every((instance) => text.includes(instance.id)));
      await terminal.close();
      await Bun.sleep(SETTLE_MS);
      return ms;
    },
  });
  const measure = `console's first frame, ${instances.length} instances, one frozen`;
  yield { measure, unit: "ms", ours, peers: { "docker ps": ps }, target: { atMost: 2, peer: "docker ps" } };

  await using terminal = sandbox.terminal(["jackin"], SIZE);
  const link = await connectLink(`${sandbox.home}/.jackin/v2/run/${id}/jackin.sock`);
  await greet(link, "controller");
  const type = (text: string): Promise<unknown> => link.call(SendText, { text, paste: false, enter: true });
  await type("while :; do for s in working blocked; do printf '\\033]7501;state=%s\\033\\\\' $s; read; done; done");
  const samples: number[] = [];
  for (let round = 0; round < ROUNDS; round++) {
    await terminal.waitFor(new RegExp(`working.*${id}`));
    await Bun.sleep(round === 0 ? SETTLE_MS : 200);
    samples.push((await untilOutput(terminal, "●", () => void type(""))).ms);
    await terminal.waitFor(new RegExp(`blocked.*${id}`));
    await type("");
  }
  await link.close();
  yield { measure: "state change to console", unit: "ms", ours: median(samples), target: { atMost: 100 } };
  await Bun.sleep(SETTLE_MS);
  const idle = await cpuPercent([terminal.child.pid], 5);
  yield { measure: "idle console", unit: "% CPU", ours: idle, target: { atMost: 1 } };
  await docker(["kill", "--signal", "CONT", frozen.container]);
}
