import { expect, test } from "bun:test";
import { mkdirSync, symlinkSync } from "node:fs";
import { chooseTransport, type Endpoint, tryConnect } from "../../../src/host/client/connect.ts";
import { connectEngine } from "../../../src/host/engine/connect.ts";
import { resolvePaths } from "../../../src/host/system/paths.ts";
import { JackinError } from "../../../src/shared/errors.ts";
import { Hello } from "../../../src/shared/protocol/messages/hello.ts";
import { linkHandlers } from "../../../src/shared/protocol/socket.ts";
import { Sandbox } from "../../support/sandbox.ts";

const OPTIONS = { role: "observer", socketOnly: true } as const;

function setUp(sandbox: Sandbox, socket: string, answer = () => ({ version: "1", instanceId: "k7p9m2xq" })) {
  const runFolder = `${sandbox.root}/run`;
  mkdirSync(runFolder);
  const seen = { connections: 0 };
  const handlers = linkHandlers({ side: "server" }, (link) => {
    seen.connections++;
    link.handle(Hello, answer);
  });
  const server = Bun.listen({ unix: `${sandbox.root}/${socket}`, socket: handlers });
  sandbox.defer(() => server.stop(true));
  const engine = connectEngine(resolvePaths(sandbox.env), { DOCKER_HOST: `unix://${sandbox.root}/no-engine` });
  const endpoint: Endpoint = { engine, id: "k7p9m2xq", container: "jk-k7p9m2xq", runFolder, transport: "socket" };
  return { endpoint, seen };
}

test("a daemon's own socket is connected to and greeted", async () => {
  await using sandbox = new Sandbox();
  const { endpoint, seen } = setUp(sandbox, "run/jackin.sock");
  expect((await tryConnect(endpoint, OPTIONS))?.isOpen).toBe(true);
  expect(seen.connections).toBe(1);
});

test("a link that a container planted is not followed", async () => {
  await using sandbox = new Sandbox();
  const { endpoint, seen } = setUp(sandbox, "other.sock");
  symlinkSync(`${sandbox.root}/other.sock`, `${endpoint.runFolder}/jackin.sock`);
  expect(await tryConnect(endpoint, OPTIONS)).toBeUndefined();
  expect(seen.connections).toBe(0);
});

test("another protocol says what to do", async () => {
  await using sandbox = new Sandbox();
  const { endpoint } = setUp(sandbox, "run/jackin.sock", () => {
    throw new JackinError("protocol-version", "This capsule is 9.0.");
  });
  const error = await tryConnect(endpoint, OPTIONS).catch((thrown) => thrown);
  expect(error.detail).toBe("This capsule is 9.0.");
  expect(error.fix).toContain("`jackin eject k7p9m2xq` and `jackin hardline k7p9m2xq`");
});

test("the socket is chosen only where host and container share a kernel", () => {
  expect(chooseTransport({ virtual: false }, "linux")).toBe("socket");
  expect(chooseTransport({ virtual: true }, "linux")).toBe("exec");
  expect(chooseTransport({ virtual: false }, "darwin")).toBe("exec");
});
