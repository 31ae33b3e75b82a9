import { expect, test } from "bun:test";
import { renameSync, symlinkSync } from "node:fs";
import { answerUnattended, promptRoleEnv } from "../../../src/host/roles/env-prompts.ts";
import { type RoleRequest, resolveRole } from "../../../src/host/roles/role.ts";
import { roleSource } from "../../../src/host/roles/source.ts";
import { systemClock } from "../../../src/shared/clock.ts";
import { commitFiles, configHome } from "../../support/config-home.ts";

const MANIFEST = 'dockerfile = "Dockerfile"\n';
const FILES = { "jackin.role.toml": MANIFEST, Dockerfile: "FROM projectjackin/construct:trixie\n" };

function roleHome() {
  const home = configHome();
  home.write(`${home.paths.config}/config.toml`, `[roles.dev]\ngit = "file://${home.root}/origin"\n`);
  const stage = { signal: new AbortController().signal, update() {}, warn: home.warn };
  const resolve = async (request: Partial<RoleRequest> = {}) =>
    resolveRole({ paths: home.paths, config: await home.config(), selector: "dev", stage, ...request });
  const local = (manifest: string) => {
    for (const [name, text] of Object.entries({ ...FILES, "jackin.role.toml": manifest, "empty.sh": "\n" }))
      home.write(`My Role/${name}`, text);
    return resolve({ selector: `${home.root}/My Role` });
  };
  return Object.assign(home, { resolve, local });
}

test("selectors find their sources", async () => {
  await using home = configHome({
    "config.toml":
      '[roles.agent-smith]\ngit = "https://github.com/jackin-project/jackin-agent-smith.git"\ntrusted = true',
  });
  const config = await home.config();
  expect(roleSource("agent-smith", config)).toEqual({ kind: "builtin" });
  for (const selector of ["acme/dev", "acme/jackin-dev"]) {
    expect(roleSource(selector, config)).toMatchObject({ url: "https://github.com/acme/jackin-dev.git" });
  }
  expect(() => roleSource("dev", config)).toThrow('no role named "dev"');
});

test("the built-in role has all five agents", async () => {
  await using home = roleHome();
  const { manifest, trusted } = await home.resolve({ selector: "agent-smith" });
  expect([manifest.agents.toSorted(), trusted]).toEqual([["amp", "claude", "codex", "kimi", "opencode"], true]);
});

test("a Git role is fetched after its refresh time or on request, and an old commit stays reachable", async () => {
  await using home = roleHome();
  const zeroth = await commitFiles(home, "origin", FILES);
  const first = await commitFiles(home, "origin", { note: "1" });
  const roles = await Promise.all([home.resolve(), home.resolve(), home.resolve()]);
  expect(roles).toMatchObject(Array(3).fill({ commit: first, trusted: false }));
  const second = await commitFiles(home, "origin", { note: "2" });
  expect((await home.resolve()).commit).toBe(first);
  const later = await home.resolve({ clock: { ...systemClock, wall: () => Date.now() + 61_000 } });
  expect(later.commit).toBe(second);
  expect(later.digest).not.toBe(roles[0]?.digest);
  expect(await Bun.file(`${roles[0]?.folder}/note`).text()).toBe("1");
  expect((await home.resolve({ commit: zeroth })).commit).toBe(zeroth);

  await home.sh("git -C ../origin checkout -qb feature/x");
  const third = await commitFiles(home, "origin", { note: "3" });
  await home.sh("git -C ../origin checkout -q main");
  expect((await home.resolve({ branch: "feature/x" })).commit).toBe(third);
  expect((await home.resolve({ refresh: true })).commit).toBe(second);
});

test("offline, the last copy serves with a warning; an edited copy does not", async () => {
  await using home = roleHome();
  const commit = await commitFiles(home, "origin", FILES);
  const { folder } = await home.resolve();
  renameSync(`${home.root}/origin`, `${home.root}/away`);
  expect((await home.resolve({ clock: { ...systemClock, wall: () => Date.now() + 61_000 } })).commit).toBe(commit);
  expect(home.warnings).toEqual([expect.stringContaining("Using the copy from before")]);
  await expect(home.resolve({ refresh: true })).rejects.toThrow("could not fetch");
  home.write(`${folder}/extra`, "x");
  await expect(home.resolve()).rejects.toThrow("was edited");
});

test("a local role's digest follows its files, and it may hold no link", async () => {
  await using home = roleHome();
  const role = await home.local(MANIFEST);
  expect(role).toMatchObject({ name: "my-role", trusted: false, manifest: { agents: ["claude"] } });
  expect((await home.local(MANIFEST)).digest).toBe(role.digest);
  expect((await home.local(`${MANIFEST}\n`)).digest).not.toBe(role.digest);
  symlinkSync(home.project, `${role.folder}/link`);
  await expect(home.local(MANIFEST)).rejects.toThrow("symbolic link");
});

test("features that we lack are warned about", async () => {
  await using home = roleHome();
  const role = await home.local(`${MANIFEST}agents = ["grok", "Claude"]\n[grok]\n[claude.providers.zai]\nmodel = "m"`);
  expect(role.manifest.agents).toEqual(["claude"]);
  expect(home.warnings).toEqual([expect.stringContaining("grok"), expect.stringContaining("claude.providers")]);
});

test.each([
  ['version = "v1alpha7"', ":2: version is v1alpha7"],
  ['[claude]\nauth_forward = "sync"', ":3: claude.auth_forward is not a known key"],
  ["agents = []", ":2: agents must name at least one"],
  ['[hooks]\nsource = "../x.sh"', ":3: hooks.source must be a relative path"],
  ['[hooks]\nsource = "empty.sh"', ":3: hooks.source names empty.sh, which is empty"],
  ['[hooks]\npreflight = "no.sh"', ":3: hooks.preflight names no.sh, which is not a file"],
  ["[env.A]", ":2: env.A.default is required"],
  ['[env.JACKIN]\ndefault = ""', ":2: env.JACKIN is reserved"],
  ['[env.A]\ndefault = "${env.B}"', ":3: env.A.default uses ${env.B}"],
  ['[env.A]\ndefault = ""\ndepends_on = ["env.A"]', ":4: env.A.depends_on leads into a cycle"],
  ['[claude]\nplugins = ["x; reboot"]', ":3: claude.plugins[0] must look like"],
])("manifest error: %j", async (text, message) => {
  await using home = roleHome();
  await expect(home.local(MANIFEST + text)).rejects.toThrow(`jackin.role.toml${message}`);
});

test("env prompts follow dependencies; a skip takes its dependents, and the operator's value stands in", async () => {
  await using home = roleHome();
  const role = await home.local(`${MANIFEST}[env]
BUCKET = { depends_on = ["env.REGION"], default = "\${env.REGION}-\${HOME}" }
REGION = { interactive = true, skippable = true }
A_NAME = { interactive = true, prompt = "Name in \${env.BUCKET}?", depends_on = ["env.BUCKET"] }
`);
  const echo = async ({ name, prompt }: { name: string; prompt: string }) => (name === "REGION" ? "${env.X}" : prompt);
  expect(await promptRoleEnv(role, {}, { answer: echo })).toEqual({
    REGION: "${env.X}",
    BUCKET: "${env.X}-${HOME}",
    A_NAME: "Name in ${env.X}-${HOME}?",
  });
  expect(await promptRoleEnv(role, {}, { answer: answerUnattended })).toEqual({});
  await expect(promptRoleEnv(role, { REGION: "eu" }, { answer: answerUnattended })).rejects.toThrow("asks for A_NAME");
  expect(await promptRoleEnv(role, { REGION: "eu" }, { skip: ["A_NAME"] })).toEqual({
    REGION: "eu",
    BUCKET: "eu-${HOME}",
  });
});
