import { expect, test } from "bun:test";
import { findEndpoint, usualSockets } from "../../../src/host/engine/endpoint.ts";
import { Sandbox } from "../../support/sandbox.ts";

function addContext(sandbox: Sandbox, name: string, Host: string) {
  const id = Bun.SHA256.hash(name, "hex");
  sandbox.write(`home/.docker/contexts/meta/${id}/meta.json`, JSON.stringify({ Endpoints: { docker: { Host } } }));
}

test("DOCKER_HOST beats DOCKER_CONTEXT, which beats the current context", async () => {
  await using sandbox = new Sandbox();
  addContext(sandbox, "colima", "unix:///colima.sock");
  addContext(sandbox, "orbstack", "unix:///orb.sock");
  sandbox.write("home/.docker/config.json", '\uFEFF{"currentContext": "colima"}\r\n');
  const address = (env) => findEndpoint(sandbox.home, env).address;
  expect(address({})).toBe("unix:///colima.sock");
  expect(address({ DOCKER_CONTEXT: "orbstack" })).toBe("unix:///orb.sock");
  expect(address({ DOCKER_CONTEXT: "orbstack", DOCKER_HOST: " unix:///a b.sock " })).toBe("unix:///a b.sock");
  expect(() => address({ DOCKER_CONTEXT: "gone" })).toThrow('context "gone" does not exist');
});

test.each([
  ["Docker Desktop", "home/.docker/run/docker.sock"],
  ["OrbStack", "home/.orbstack/run/docker.sock"],
  ["Colima", "home/.colima/default/docker.sock"],
  ["Colima under XDG", "home/.config/colima/default/docker.sock"],
  ["rootless Docker", "run/docker.sock"],
  ["rootless Podman", "run/podman/podman.sock"],
  ["a Podman machine", "tmp/podman/podman-machine-default-api.sock"],
])("the socket of %s is found with no setting", async (_name, path) => {
  await using sandbox = new Sandbox();
  const env = { XDG_RUNTIME_DIR: `${sandbox.root}/run`, TMPDIR: `${sandbox.root}/tmp` };
  const own = usualSockets(sandbox.home, env).filter((socket) => socket.startsWith(sandbox.root));
  const socket = sandbox.write(path, "");
  expect(findEndpoint(sandbox.home, env, own).address).toBe(`unix://${socket}`);
  expect(findEndpoint(sandbox.home, { ...env, CONTAINER_HOST: "unix:///named.sock" }, own).address).toBe(
    "unix:///named.sock",
  );
});

test("a TCP engine gets its certificates and usual port", async () => {
  await using sandbox = new Sandbox();
  sandbox.write("home/.docker/ca.pem", "the CA");
  expect(findEndpoint(sandbox.home, { DOCKER_HOST: "tcp://vm.test" })).toMatchObject({ port: 2375, tls: undefined });
  expect(findEndpoint(sandbox.home, { DOCKER_HOST: "tcp://vm.test", DOCKER_TLS_VERIFY: "1" })).toMatchObject({
    host: "vm.test",
    port: 2376,
    tls: { ca: "the CA", rejectUnauthorized: true },
  });
});

test("an engine over ssh is refused", () => {
  expect(() => findEndpoint("/nowhere", { DOCKER_HOST: "ssh://me@far.test" })).toThrow("cannot use the engine");
});
