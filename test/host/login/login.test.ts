import { afterEach, beforeEach, describe, expect, test } from "bun:test";
import { existsSync, readFileSync, statSync } from "node:fs";
import * as fc from "fast-check";
import { chooseCredential } from "../../../src/host/credentials/choose.ts";
import { fetchForHost } from "../../../src/host/login/program.ts";
import { readLogin, removeLogin, saveToken, storedPath } from "../../../src/host/login/store.ts";
import { TokenScreen } from "../../../src/host/login/token-screen.ts";
import { resolvePaths } from "../../../src/host/system/paths.ts";
import { MockRegistry } from "../../support/mock-registry.ts";
import { Sandbox } from "../../support/sandbox.ts";

const TOKEN = `sk-ant-oat01-${"ZQ_-".repeat(24)}`;

let sandbox: Sandbox;
beforeEach(() => {
  sandbox = new Sandbox();
});
afterEach(() => sandbox.dispose());

test("a token is read whole and never shown, however it is wrapped and split", async () => {
  const property = fc.asyncProperty(
    fc.integer({ min: 30, max: 130 }),
    fc.integer({ min: 3, max: 90 }),
    async (cols, size) => {
      const rows = TOKEN.match(new RegExp(`.{1,${cols - 2}}`, "g")).map((row) => `\x1b[2G\x1b[33m${row}\x1b[39m\r\n`);
      // The last frame has left a "k" where the token's goes, so that one is skipped.
      const output = `Open the link\r\n  k\r${rows.join("").replace("sk", "s\x1b[C")}\r\n Store\r\n`;
      const screen = new TokenScreen("sk-ant-oat", { cols, rows: 24 });
      let shown = "";
      for (let at = 0; at < output.length; at += size) shown += await screen.pass(output.slice(at, at + size));
      expect(screen.token).toBe(TOKEN);
      expect(shown).not.toMatch(/[ZQ]/);
    },
  );
  await fc.assert(property, { seed: 8, numRuns: 20 });
});

describe("the store", () => {
  const items = new Map();
  const system = {
    get: async ({ name }) => items.get(name) ?? null,
    set: async ({ name, value }) => void items.set(name, value),
    delete: async ({ name }) => items.delete(name),
  };
  const refuse = () => Promise.reject(new Error("locked"));
  const none = { get: refuse, set: refuse, delete: refuse };

  test.each([
    ["the system's", system, false],
    ["a private file", none, true],
  ])("%s keeps a token until logout", async (_, store, inFile) => {
    const paths = resolvePaths(sandbox.env);
    await saveToken(paths, "claude", { token: TOKEN, expires: 5 }, store);
    expect(readFileSync(storedPath(paths, "claude"), "utf8").includes(TOKEN)).toBe(inFile);
    expect(statSync(storedPath(paths, "claude")).mode & 0o777).toBe(0o600);
    expect(await readLogin(paths, "claude", 0, store)).toMatchObject({ token: TOKEN, expires: 5 });
    if (!inFile) await expect(removeLogin(paths, "claude", none)).rejects.toThrow("did not remove");
    expect([await removeLogin(paths, "claude", store), await removeLogin(paths, "claude", store)]).toEqual([
      true,
      false,
    ]);
    expect([items.size, await readLogin(paths, "claude", 0, store)]).toEqual([0, undefined]);
  });
});

describe("a stored token", () => {
  const stored = { kind: "token", variable: "CLAUDE_CODE_OAUTH_TOKEN", token: TOKEN, expires: 10 };
  const choose = (exported, more = {}) =>
    chooseCredential("claude", { mode: "sync", configured: {}, exported, stored, now: 0, ...more });

  test("beats a key, and gives way to an exported token", () => {
    expect(choose({ ANTHROPIC_API_KEY: "key" }).credential.env).toEqual({ CLAUDE_CODE_OAUTH_TOKEN: TOKEN });
    expect(choose({}, { mode: "oauth_token" }).payer).toContain("jackin login");
    expect(choose({ CLAUDE_CODE_OAUTH_TOKEN: "other" }).credential.env).toEqual({ CLAUDE_CODE_OAUTH_TOKEN: "other" });
  });

  test("does not follow an exported base URL", () => {
    expect(choose({ ANTHROPIC_BASE_URL: "https://other.example" }).secrets).toMatchObject([
      { via: { ANTHROPIC_BASE_URL: "https://api.anthropic.com" } },
    ]);
  });

  test("that has expired is explained, and no key is billed in its place", () => {
    const { credential, remarks } = choose({ ANTHROPIC_API_KEY: "key" }, { now: 10 });
    expect(credential.env).toEqual({});
    expect(remarks[0]).toContain("`jackin login claude` has expired");
  });
});

test("a Mac without the agent gets the Mac's build", async () => {
  await using registry = new MockRegistry();
  const build = "@openai/codex-darwin-arm64";
  registry.publish(build, "1.0.0", { "vendor/aarch64-apple-darwin/bin/codex": "for a Mac" });
  registry.publish("@openai/codex", "1.0.0", {}, { optionalDependencies: { [build]: "1.0.0" } });
  const paths = resolvePaths(sandbox.env);
  const program = await fetchForHost(
    { paths, agent: "codex", scratch: sandbox.project },
    { signal: new AbortController().signal, update() {}, warn() {} },
    { platform: "darwin", arch: "arm64", env: { npm_config_registry: registry.url } },
  );
  expect(readFileSync(program, "utf8")).toBe("for a Mac");
  expect(existsSync(paths.cache)).toBe(false);
});
