import { dlopen } from "bun:ffi";
import { closeSync, openSync } from "node:fs";
import { type AddressInfo, connect, createServer } from "node:net";
import { ORDINARY_USER } from "../../scripts/engine/dockerd.ts";
import { MOCK_ADDRESS, PrivateEngine } from "../../scripts/engine/private-engine.ts";
import { homeLabel } from "../../src/host/engine/labels.ts";
import { LABEL } from "../../src/host/engine/spec.ts";
import { BASE } from "../../src/host/images/recipe.ts";
import { resolvePaths } from "../../src/host/system/paths.ts";
import { PROJECT_LABEL } from "../../src/host/tools/volumes.ts";
import { run } from "../../src/shared/process.ts";
import { Sandbox, type SandboxOptions } from "./sandbox.ts";

export { MOCK_ADDRESS, ORDINARY_USER, PrivateEngine };

const shared = new PrivateEngine();

export const DOCKER_HOST = shared.host;
export const BASE_IMAGE = BASE.tag;

/** Runs the Docker CLI, on the shared engine by default. A failure is a result. */
export function tryDocker(args: string[], host = DOCKER_HOST) {
  return run(["docker", "--host", host, ...args], { timeoutMs: 110_000 });
}

/** The trimmed stdout of a Docker command that must succeed. */
export async function docker(args: string[], host = DOCKER_HOST): Promise<string> {
  const { code, stdout, stderr } = await tryDocker(args, host);
  if (code !== 0) throw new Error(`docker ${args.join(" ")} exited ${code}:\n${stdout}${stderr}`);
  return stdout.trim();
}

/** For `--label` on what a test makes itself, so that it goes with the sandbox. */
export function sandboxLabel(sandbox: Sandbox): string {
  return `${LABEL.home}=${homeLabel(resolvePaths(sandbox.env))}`;
}

/** The names of the volumes that are kept for the sandbox's projects, whether or not they have instances. */
export async function projectVolumesOf(sandbox: Sandbox): Promise<string[]> {
  const filters = [sandboxLabel(sandbox), PROJECT_LABEL].map((label) => `--filter=label=${label}`);
  return (await docker(["volume", "ls", "--quiet", ...filters], sandbox.env.DOCKER_HOST)).split("\n").filter(Boolean);
}

/** The names of all else that the sandbox's jackin has on its engine. */
export async function resourcesOf(sandbox: Sandbox) {
  const list = async (args: string[], field: string) => {
    const filter = ["--filter", `label=${sandboxLabel(sandbox)}`, "--format", `{{.${field}}}`];
    return (await docker([...args, ...filter], sandbox.env.DOCKER_HOST)).split("\n").filter(Boolean).sort();
  };
  const [containers, networks, volumes, kept] = await Promise.all([
    list(["ps", "--all"], "Names"),
    list(["network", "ls"], "Name"),
    list(["volume", "ls"], "Name"),
    projectVolumesOf(sandbox),
  ]);
  return { containers, networks, volumes: volumes.filter((name) => !kept.includes(name)) };
}

export async function removeResourcesOf(sandbox: Sandbox): Promise<void> {
  const [{ containers, networks, volumes }, kept] = await Promise.all([
    resourcesOf(sandbox),
    projectVolumesOf(sandbox),
  ]);
  volumes.push(...kept);
  const host = sandbox.env.DOCKER_HOST;
  if (containers.length > 0) await tryDocker(["rm", "--force", "--volumes", ...containers], host);
  if (networks.length > 0) await tryDocker(["network", "rm", ...networks], host);
  if (volumes.length > 0) await tryDocker(["volume", "rm", ...volumes], host);
}

/**
 * A sandbox whose jackin uses a sealed engine, and whose resources there go when it is disposed of.
 * The only `uid` that may use the engine is ORDINARY_USER.
 */
export async function engineSandbox(options: SandboxOptions = {}, engine = shared): Promise<Sandbox> {
  if (!(await engine.isRunning())) throw new Error("The sealed engine is not running. Run `bun run engine up`.");
  const sandbox = new Sandbox({ ...options, env: { DOCKER_HOST: engine.host, ...options.env } });
  sandbox.defer(async () => (await engine.isRunning()) && removeResourcesOf(sandbox));
  return sandbox;
}

/** A sealed engine for one test to `stop` or `restart`. `await using` takes it down. */
export async function ownEngine() {
  const engine = new PrivateEngine(`own-${crypto.randomUUID().slice(0, 8)}`);
  await engine.up();
  return Object.assign(engine, { [Symbol.asyncDispose]: () => engine.down() });
}

/**
 * Sockets that `open` makes before it returns are in the engine's network namespace, for good:
 * `inSealedNetwork(() => Bun.serve({ hostname: MOCK_ADDRESS, port: 0, fetch }))` serves containers.
 */
export function inSealedNetwork<T>(open: () => T, engine = shared): T {
  const libc = dlopen("libc.so.6", { setns: { args: ["i32", "i32"], returns: "i32" } });
  const [own, sealed] = [openSync("/proc/thread-self/ns/net", "r"), openSync(engine.namespace, "r")];
  try {
    if (libc.symbols.setns(sealed, 0) !== 0) throw new Error(`Cannot enter ${engine.namespace}.`);
    return open();
  } finally {
    libc.symbols.setns(own, 0);
    closeSync(own);
    closeSync(sealed);
  }
}

/** Makes a server on this process's loopback answer containers too, at `address`. */
export async function offerToContainers(port: number, engine = shared) {
  const relay = createServer({ allowHalfOpen: true }, (inside) => {
    const outside = connect({ port, host: "127.0.0.1", allowHalfOpen: true });
    inside.on("error", () => outside.destroy()).pipe(outside);
    outside.on("error", () => inside.destroy()).pipe(inside);
  });
  await new Promise<void>((resolve) => inSealedNetwork(() => relay.listen(0, MOCK_ADDRESS, resolve), engine));
  const address = `${MOCK_ADDRESS}:${(relay.unref().address() as AddressInfo).port}`;
  return { address, url: `http://${address}`, [Symbol.dispose]: () => void relay.close() };
}
