import { dial } from "../../src/shared/net/socket.ts";
import { choose } from "../../test/support/host-session.ts";
import { inside, launchSandbox, loadDetached, shellAnswers } from "../../test/support/instances.ts";
import { freePort } from "../../test/support/ports.ts";
import { until } from "../../test/support/wait.ts";
import { echoSamples, elapsedMs, median, percentile } from "./measure.ts";
import type { Row } from "./report.ts";

const REQUESTS = 1000;
const DOWNLOAD_MB = 512;
/** Echoes a `?`, and answers a `!` with bytes until the client leaves. */
const SERVER = `const block = Buffer.alloc(1 << 20);
require("node:net").createServer({ noDelay: true }, (socket) => {
  const pour = () => { while (socket.write(block)); };
  socket.on("error", () => {}).on("data", (data) => data[0] === 33 ? (socket.on("drain", pour), pour()) : socket.write(data));
}).listen(+process.argv[2], "127.0.0.1");`;
const [ASK, POUR] = [Buffer.from("?"), Buffer.from("!")];

const connect = (port: number): ReturnType<typeof dial> => dial({ hostname: "127.0.0.1", port });

/** The median round trip, with `each` requests to a connection. */
async function requestMs(port: number, each: number): Promise<number> {
  const samples: number[] = [];
  while (samples.length < REQUESTS) {
    let started = performance.now();
    const socket = await connect(port);
    const answers = socket[Symbol.asyncIterator]();
    for (let request = 0; request < each; request++) {
      await socket.write(ASK);
      await answers.next();
      samples.push(performance.now() - started);
      started = performance.now();
    }
    socket.end();
    await answers.next();
  }
  return median(samples);
}

async function download(port: number, enough: (bytes: number) => boolean): Promise<void> {
  const socket = await connect(port);
  await socket.write(POUR);
  let bytes = 0;
  for await (const chunk of socket) {
    bytes += chunk.length;
    if (enough(bytes)) break;
  }
  socket.abort();
}

async function rate(port: number): Promise<number> {
  return DOWNLOAD_MB / ((await elapsedMs(() => download(port, (bytes) => bytes >= DOWNLOAD_MB * 1e6))) / 1000);
}

/** A forward made from the palette, so that it shares its connection with the keys. */
async function* over(transport: string): AsyncIterable<Row> {
  await using sandbox = await launchSandbox({ env: { JACKIN_HOST_ATTACH: "1", JACKIN_TRANSPORT: transport } });
  const [direct, port] = [freePort(), freePort()];
  const server = sandbox.write("project/server.js", SERVER);
  sandbox.spawn(["node", server, String(direct)]);
  const instance = await loadDetached(sandbox);
  await inside(sandbox, instance, `setsid node server.js ${port} > /dev/null 2>&1 &`);
  await until(async () => (await sandbox.must(["jackin", "forward", instance.id])).includes("node"), "the server");
  const terminal = sandbox.terminal(["jackin", "hardline", instance.id]);
  await shellAnswers(terminal, instance.id);
  terminal.type("clear; cat\r");
  choose(terminal, `Forward port ${port}`);
  await terminal.waitFor(`Forwarding ${port}`);

  for (const [what, each] of [
    ["a request", REQUESTS],
    ["a request on a new connection", 1],
  ] as const) {
    const ours = (await requestMs(port, each)) - (await requestMs(direct, each));
    yield { measure: `added to ${what}, ${transport}`, unit: "ms", ours, target: { atMost: 1 } };
  }
  // The forward gives way for a second after a key.
  await Bun.sleep(1000);
  const ours = await rate(port);
  const zeros = `docker exec ${instance.container} head -c ${DOWNLOAD_MB}MB /dev/zero > /dev/null`;
  const peers: Row["peers"] =
    transport === "exec"
      ? { "docker exec": DOWNLOAD_MB / ((await elapsedMs(() => sandbox.sh(zeros))) / 1000) }
      : { direct: await rate(direct) };
  yield { measure: `download, ${transport}`, unit: "MB/s", ours, peers, target: { atLeast: 200 } };

  // In other processes, so that reading does not hold up the clock that times the keys.
  const beside = async (from: number): Promise<number[]> => {
    const script = `exec 3<> /dev/tcp/127.0.0.1/${from}; printf ! >&3; exec cat <&3 > /dev/null`;
    await using _reader = sandbox.spawn(["bash", "-c", script]);
    return await echoSamples(terminal, 150);
  };
  const [busy, elsewhere] = [await beside(port), await beside(direct)];
  for (const rank of [50, 99]) {
    yield {
      measure: `key echo p${rank} during a download, ${transport}`,
      unit: "ms",
      ours: percentile(busy, rank / 100),
      peers: { "direct download": percentile(elsewhere, rank / 100) },
      target: { atMost: rank === 50 ? 2 : 16 },
    };
  }
}

export default async function* ports(): AsyncIterable<Row> {
  yield* over("socket");
  yield* over("exec");
}
