import { greet } from "../../src/shared/protocol/messages/hello.ts";
import { SendText } from "../../src/shared/protocol/messages/sessions.ts";
import { connectLink } from "../../src/shared/protocol/socket.ts";
import { docker, sandboxLabel } from "../../test/support/engine.ts";
import { type Instance, launchSandbox, loadDetached } from "../../test/support/instances.ts";
import type { Sandbox } from "../../test/support/sandbox.ts";
import { consoleRows } from "./console.ts";
import { cpuPercent, elapsedMs, median, medians } from "./measure.ts";
import type { Row } from "./report.ts";

const INSTANCES = Number(process.env.FLEET_SIZE ?? 50);
const ROUNDS = 11;
const EXEC = { JACKIN_TRANSPORT: "exec" };

async function startFleet(sandbox: Sandbox): Promise<[Instance, Instance, ...Instance[]]> {
  const instances: [Instance, Instance] = [await loadDetached(sandbox), await loadDetached(sandbox)];
  while (instances.length < INSTANCES) {
    const batch = Math.min(4, INSTANCES - instances.length);
    instances.push(...(await Promise.all(Array.from({ length: batch }, () => loadDetached(sandbox)))));
  }
  return instances;
}

/** From the key that makes a pane report `done` until a `wait` that was already running has exited. */
async function waitLatencyMs(sandbox: Sandbox, { id }: Instance): Promise<number> {
  const link = await connectLink(`${sandbox.home}/.jackin/v2/run/${id}/jackin.sock`);
  await greet(link, "controller");
  const type = (text: string): Promise<unknown> => link.call(SendText, { text, paste: false, enter: true });
  await type("while :; do for s in working done; do printf '\\033]7501;state=%s\\033\\\\' $s; read; done; done");
  const samples: number[] = [];
  for (let round = 0; round < ROUNDS; round++) {
    await sandbox.must(["jackin", "wait", id, "--until", "working", "--timeout", "10"]);
    const waiting = sandbox.must(["jackin", "wait", id, "--timeout", "10"]);
    await Bun.sleep(200);
    samples.push(await elapsedMs(() => Promise.all([type(""), waiting])));
    await type("");
  }
  await type("\x03");
  await link.close();
  return median(samples);
}

export default async function* fleet(): AsyncIterable<Row> {
  await using sandbox = await launchSandbox();
  const instances = await startFleet(sandbox);
  const [{ id, container }, frozen] = instances;
  const timed = (argv: string[], env?: Record<string, string>) => () => elapsedMs(() => sandbox.must(argv, { env }));
  const inside = (...argv: string[]) => timed(["docker", "exec", container, ...argv]);
  const against = (measure: string, ours: number, peer: string, theirs: number, atMost: number): Row => ({
    measure,
    unit: "ms",
    ours,
    peers: { [peer]: theirs },
    target: { atMost, peer },
  });

  await docker(["kill", "--signal", "STOP", frozen.container]);
  const listing = await medians(ROUNDS, {
    ours: timed(["jackin", "status"]),
    docker: timed(["docker", "ps", "--filter", `label=${sandboxLabel(sandbox)}`]),
  });
  await docker(["kill", "--signal", "CONT", frozen.container]);
  yield against(`status, ${INSTANCES} instances, one frozen`, listing.ours, "docker ps", listing.docker, 2);

  await docker(["exec", container, "tmux", "new", "-d", "cat"]);
  const commands = { send: ["send", id, "true"], read: ["read", id], wait: ["wait", id, "--match", "."] };
  const peers = { send: inside("tmux", "send-keys", "true", "Enter"), read: inside("tmux", "capture-pane", "-p") };
  for (const name of ["send", "read"] as const) {
    const { ours, tmux } = await medians(ROUNDS, { ours: timed(["jackin", ...commands[name]]), tmux: peers[name] });
    yield against(name, ours, "tmux", tmux, 0.5);
  }
  for (const [name, args] of Object.entries({ ...commands, exec: ["exec", id, "--", "true"] })) {
    const { ours, exec } = await medians(ROUNDS, { ours: timed(["jackin", ...args], EXEC), exec: inside("true") });
    yield against(`${name} over exec`, ours, "docker exec", exec, 1.5);
  }

  const events = sandbox.spawn(["jackin", "events"]);
  const ours = await waitLatencyMs(sandbox, instances[0]);
  yield { measure: "state change to wait", unit: "ms", ours, target: { atMost: 100 } };
  yield { measure: "idle events", unit: "% CPU", ours: await cpuPercent([events.pid], 3), target: { atMost: 1 } };
  events.kill();
  yield* consoleRows(sandbox, instances);
}
