import { existsSync, readFileSync } from "node:fs";
import { connect, type Socket } from "node:net";
import { writeStored } from "../../src/shared/files.ts";
import { EVENTS_SOCKET, SETTINGS_FILE, SETTINGS_FORMAT } from "../../src/shared/gateway/config.ts";
import { issueCertificate } from "../../test/support/certificates.ts";
import { launchSandbox, loadDetached } from "../../test/support/instances.ts";
import { Sandbox } from "../../test/support/sandbox.ts";
import { until } from "../../test/support/wait.ts";
import { CAPSULE } from "../lib/root.ts";
import { ensureDebianPackages } from "../tools.ts";
import { elapsedMs, median, medians } from "./measure.ts";
import type { Row } from "./report.ts";

const DOWNLOAD_MB = 1000;
const EVENTS = 300;
const CONNECTIONS = 200;

function freePort(): number {
  using probe = Bun.listen({ hostname: "127.0.0.1", port: 0, socket: { data() {} } });
  return probe.port;
}

async function* events(): AsyncGenerator<string> {
  for (let sent = 0; sent < EVENTS; sent++) {
    await Bun.sleep(5);
    yield `${performance.now()}\n`;
  }
}

/** The median time from the server's writing an event to the client's reading it. */
async function eventDelay(url: string, ca: string): Promise<number> {
  const delays: number[] = [];
  for await (const chunk of (await fetch(url, { tls: { ca } })).body ?? []) {
    delays.push(performance.now() - Number.parseFloat(Buffer.from(chunk).toString()));
  }
  return median(delays);
}

function privateMb(pid: number): number {
  const rollup = readFileSync(`/proc/${pid}/smaps_rollup`, "utf8");
  return Number(/Private_Dirty:\s*(\d+)/.exec(rollup)?.[1]) / 1024;
}

function tunnel(proxyPort: number, port: number): Promise<Socket> {
  return new Promise((resolve, reject) => {
    const socket = connect(proxyPort, "127.0.0.1").on("error", reject);
    socket.write(`CONNECT 127.0.0.1:${port} HTTP/1.1\r\n\r\n`);
    socket.once("data", () =>
      socket.once("data", () => resolve(socket)).write("GET /small HTTP/1.1\r\nHost: x\r\n\r\n"),
    );
  });
}

async function* traffic(): AsyncIterable<Row> {
  await ensureDebianPackages(["tinyproxy-bin", "curl"]);
  await using sandbox = new Sandbox();
  const { tls, authority } = await issueCertificate(sandbox, ["127.0.0.1"]);
  await sandbox.sh(`truncate --size ${DOWNLOAD_MB}MB large`);
  const routes = {
    "/large": () => new Response(Bun.file(`${sandbox.project}/large`)),
    "/small": () => new Response("x".repeat(16_384)),
  };
  const files = Bun.serve({ hostname: "127.0.0.1", port: 0, idleTimeout: 0, routes });
  const model = Bun.serve({ hostname: "127.0.0.1", port: 0, tls, fetch: () => new Response(events()) });
  sandbox.defer(() => Promise.all([files.stop(true), model.stop(true)]));

  const [ownPort, peerPort] = [freePort(), freePort()];
  writeStored(`${sandbox.home}/${SETTINGS_FILE}`, SETTINGS_FORMAT, {
    network: "allowlist",
    allow: ["127.0.0.1"],
    hostAddresses: [],
    secrets: [{ placeholder: "p".repeat(24), origins: [model.url.origin], source: { value: "made-up" } }],
    upstream: { noProxy: [], authorities: authority },
  });
  const gateway = sandbox.spawn([CAPSULE, "gateway", "--folder", sandbox.home, "--port", String(ownPort)]);
  sandbox.spawn([
    "tinyproxy",
    "-d",
    "-c",
    sandbox.write("tinyproxy.conf", `Port ${peerPort}\nListen 127.0.0.1\nTimeout 600\nLogLevel Critical\n`),
  ]);
  await until(() => existsSync(`${sandbox.home}/${EVENTS_SOCKET}`), "the gateway");

  const direct = await eventDelay(model.url.href, authority);
  const through = await eventDelay(`http://127.0.0.1:${ownPort}/${model.url.host}/`, authority);
  yield { measure: "added to a streamed event", unit: "ms", ours: through - direct, target: { atMost: 2 } };

  const open = await Promise.all(Array.from({ length: CONNECTIONS }, () => tunnel(ownPort, files.port ?? 0)));
  yield {
    measure: `private memory, ${CONNECTIONS} open connections`,
    unit: "MB",
    ours: privateMb(gateway.pid),
    target: { atMost: 50 },
  };
  for (const socket of open) socket.destroy();

  const download =
    (...flags: string[]) =>
    async (): Promise<number> =>
      (DOWNLOAD_MB * 1000) /
      (await elapsedMs(() => sandbox.must(["curl", "-fsS", "-o", "/dev/null", ...flags, `${files.url}large`])));
  const via = (port: number): string[] => ["--proxytunnel", "--proxy", `http://127.0.0.1:${port}`];
  const { ours, ...peers } = await medians(3, {
    ours: download(...via(ownPort)),
    tinyproxy: download(...via(peerPort)),
    "no proxy": download(),
  });
  yield { measure: "download through a tunnel", unit: "MB/s", ours, peers, target: { atLeast: 3, peer: "tinyproxy" } };
}

export default async function* gateway(): AsyncIterable<Row> {
  yield* traffic();
  const launch = (env: Record<string, string>) => async (): Promise<number> => {
    await using sandbox = await launchSandbox({ env });
    return await elapsedMs(() => loadDetached(sandbox));
  };
  const { ours, without } = await medians(7, {
    ours: launch({ ANTHROPIC_API_KEY: "sk-made-up-key" }),
    without: launch({}),
  });
  yield {
    measure: "warm launch with a gateway",
    unit: "ms",
    ours,
    peers: { without },
    target: { atMost: 2, peer: "without" },
  };
}
