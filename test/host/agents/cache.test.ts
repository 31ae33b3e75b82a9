import { afterEach, beforeEach, expect, test } from "bun:test";
import { existsSync, readdirSync, readFileSync, rmSync, statSync } from "node:fs";
import { ensureAgent } from "../../../src/host/agents/cache.ts";
import { install } from "../../../src/host/agents/install.ts";
import { CachedAgent, cacheFolder } from "../../../src/host/agents/layout.ts";
import { Registry } from "../../../src/host/agents/registry.ts";
import { resolvePaths } from "../../../src/host/system/paths.ts";
import { MockRegistry, tarball } from "../../support/mock-registry.ts";
import { Sandbox } from "../../support/sandbox.ts";

let sandbox: Sandbox;
let registry: MockRegistry;
let warnings: string[];
let aborter: AbortController;

beforeEach(() => {
  sandbox = new Sandbox({ env: { PATH: "" } });
  registry = new MockRegistry();
  sandbox.defer(() => registry[Symbol.asyncDispose]());
  sandbox.write("home/.npmrc", `registry=${registry.url}\n`);
  warnings = [];
  aborter = new AbortController();
  publish("1.0.0");
});
afterEach(() => sandbox.dispose());

const BUILD = "@anthropic-ai/claude-code-linux-arm64";
const publish = (version, extra = {}) => registry.publishAgent("claude", version, `echo ${version}`, extra, "arm64");
const paths = () => resolvePaths(sandbox.env);
const folder = () => cacheFolder(paths(), "arm64");
const downloads = () => registry.requests.filter(({ path }) => path.endsWith(".tgz")).length;
const ensure = (options = {}) =>
  ensureAgent(
    { paths: paths(), agent: "claude", arch: "arm64", env: sandbox.env, ...options },
    { signal: aborter.signal, update() {}, warn: (text) => warnings.push(text) },
  );

test("fetches the build for the engine's architecture, then asks nothing more", async () => {
  expect(await ensure()).toBe("1.0.0");
  expect(statSync(`${folder()}/claude/1.0.0/cli/claude`).mode & 0o777).toBe(0o755);
  expect(readFileSync(`${folder()}/bin/claude`, "utf8")).toContain("exec /jackin/agents/claude/1.0.0/cli/claude");
  publish("1.1.0");
  registry.requests.length = 0;
  expect(await ensure()).toBe("1.0.0");
  expect(registry.requests).toEqual([]);
});

test("a rebuild takes the newer release, and keeps the cached one if the registry fails", async () => {
  await ensure();
  publish("1.1.0");
  expect(await ensure({ rebuild: true })).toBe("1.1.0");
  expect(readdirSync(`${folder()}/claude`)).toEqual(["1.1.0"]);
  registry.intercept = () => new Response(null, { status: 503 });
  expect(await ensure({ rebuild: true })).toBe("1.1.0");
  expect(warnings).toEqual([expect.stringMatching(/stays at 1\.1\.0.*503/)]);
});

test("a release stays while an instance from before its replacement may use it", async () => {
  const cached = new CachedAgent(paths(), "claude", "arm64");
  const update = (now, oldestInstance) =>
    install(
      cached,
      new Registry({ registry: registry.url }, aborter.signal, 5000),
      { now, oldestInstance },
      { signal: aborter.signal, update() {} },
    );
  await update(10, 0);
  publish("1.1.0");
  await update(20, 15);
  expect(readdirSync(cached.folder).sort()).toEqual(["1.0.0", "1.1.0"]);
  await update(30, 25);
  expect(readdirSync(cached.folder)).toEqual(["1.1.0"]);
});

test("launches at once share one download", async () => {
  expect(new Set(await Promise.all(Array.from({ length: 20 }, () => ensure())))).toEqual(new Set(["1.0.0"]));
  expect(downloads()).toBe(1);
});

test("passes over a release whose Linux build the registry lacks, and over prereleases", async () => {
  publish("1.1.0-beta");
  registry.publish("@anthropic-ai/claude-code", "1.2.0", {}, { optionalDependencies: { [BUILD]: "1.2.0" } });
  expect(await ensure()).toBe("1.0.0");
});

test("follows an aliased build", async () => {
  registry.publish("other", "2.0.0-linux", { claude: "aliased" });
  registry.publish(
    "@anthropic-ai/claude-code",
    "2.0.0",
    {},
    { optionalDependencies: { [BUILD]: "npm:other@2.0.0-linux" } },
  );
  await ensure();
  expect(readFileSync(`${folder()}/claude/2.0.0/cli/claude`, "utf8")).toBe("aliased");
});

test("a download that fails its checksum leaves nothing", async () => {
  registry.intercept = (path) => (path.endsWith(".tgz") ? new Response(tarball({ claude: "other" })) : undefined);
  await expect(ensure()).rejects.toMatchObject({ code: "agent-integrity", fix: expect.stringContaining("Nothing") });
  expect(readdirSync(`${paths().cache}/agents`)).toEqual(["linux-arm64-claude.lock"]);
});

test("no archive writes outside its folder", async () => {
  publish("1.1.0", { out: { link: sandbox.project }, "out/file": "x" });
  await ensure();
  expect(readdirSync(sandbox.project)).toEqual([]);
  publish("1.2.0", { "../../../escaped": "x" });
  expect(await ensure({ rebuild: true })).toBe("1.1.0");
  expect(warnings[0]).toContain("cannot be unpacked");
  expect([...new Bun.Glob("**/escaped").scanSync({ cwd: sandbox.root, dot: true })]).toEqual([]);
});

test("a cancelled download leaves nothing, and the next one works", async () => {
  const reason = new Error("cancelled");
  registry.intercept = (path) => void (path.endsWith(".tgz") && aborter.abort(reason));
  await expect(ensure()).rejects.toBe(reason);
  expect(existsSync(`${folder()}-claude.partial`)).toBe(false);
  aborter = new AbortController();
  registry.intercept = undefined;
  expect(await ensure()).toBe("1.0.0");
});

test("mends a missing launcher without the network, and a missing program with it", async () => {
  await ensure();
  rmSync(`${folder()}/bin`, { recursive: true });
  await ensure();
  expect([existsSync(`${folder()}/bin/claude`), downloads()]).toEqual([true, 1]);
  rmSync(`${folder()}/claude/1.0.0/cli/claude`);
  await ensure();
  expect(downloads()).toBe(2);
});

test("uses the scope's registry and its token, from an .npmrc with a BOM and CRLF", async () => {
  registry.authorization = "Bearer made-up-token";
  await expect(ensure()).rejects.toMatchObject({ fix: expect.stringContaining("_authToken") });
  const lines = [
    `\ufeff@anthropic-ai:registry = ${registry.url.slice(0, -1)}`,
    "registry=unused",
    `${registry.url.slice(5)}:_authToken=\${TOKEN}`,
  ];
  sandbox.write("home/.npmrc", lines.join("\r\n"));
  expect(await ensure({ env: { ...sandbox.env, TOKEN: "made-up-token" } })).toBe("1.0.0");
});

test("the environment beats .npmrc, and a token stays with its own host", async () => {
  await using files = new MockRegistry();
  files.publish("build", "3.0.0", { claude: "x" });
  const { dist } = (await (await fetch(`${files.url}build`)).json()).versions["3.0.0"];
  publish("3.0.0");
  registry.publish(BUILD, "3.0.0", {}, { dist });
  sandbox.write("home/.npmrc", `registry=unused\n${registry.url.slice(5)}:_authToken=made-up-token\n`);
  expect(await ensure({ env: { ...sandbox.env, NPM_CONFIG_REGISTRY: registry.url } })).toBe("3.0.0");
  expect(files.requests.at(-1)).toEqual({ path: "build/-/3.0.0.tgz", authorization: null });
});

test("names a registry that stalls, or that answers with a web page", async () => {
  registry.intercept = () => new Response("<html>Sign in to the Wi-Fi</html>");
  await expect(ensure()).rejects.toMatchObject({ code: "bad-registry" });
  registry.intercept = () => new Response(new ReadableStream({ start: (stream) => stream.enqueue("{") }));
  const impatient = new Registry({ registry: registry.url }, aborter.signal, 30);
  await expect(impatient.resolve({ name: "any", folder: "" })).rejects.toMatchObject({ code: "registry-unreachable" });
});
