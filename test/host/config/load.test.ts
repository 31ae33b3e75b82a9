import { expect, test } from "bun:test";
import { loadWorkspaces } from "../../../src/host/config/load.ts";
import { attachSettings, effectiveSettings } from "../../../src/host/config/settings.ts";
import { assertRoleAllowed, preferredRole, workspacesAt } from "../../../src/host/config/workspace-choice.ts";
import { configHome } from "../../support/config-home.ts";

const SHOP = 'workdir = "/shop"\n[[mounts]]\nsrc = "/src/shop"\ndst = "/shop"\n';

test("with no files, the defaults hold", async () => {
  await using home = configHome();
  expect(effectiveSettings({ config: await home.config(), role: "agent-smith" })).toMatchObject({
    profile: "standard",
    dirtyExitPolicy: "ask",
    agents: { kimi: { mode: "sync" } },
    github: { mode: "sync" },
    git: { dco: false },
  });
});

test("each setting comes from the narrowest layer that has it", async () => {
  await using home = configHome({
    "config.toml": `dirty_exit_policy = "keep"
env = { A = "global", B = "global", C = "global", D = "global" }
claude = { auth_forward = "api_key", sync_source_dir = "~/.claude-work" }
github = { auth_forward = "token", env = { GH_TOKEN = "global", GH_HOST = "global" } }
roles."acme/dev".env = { B = "role", C = "role", D = "role" }
[docker]
profile = "compat"
grants = { memory = "8G", sudo = true, capabilities_add = ["cap_sys_ptrace"] }
[docker.mounts]
cache = { src = "/all", dst = "/cache" }
docs = { src = "~/docs", dst = "/docs", readonly = true }
"acme/dev".cache = { src = "/exact", dst = "/cache" }
"acme/*".cache = { src = "/namespace", dst = "/cache" }
`,
    "workspaces/shop.toml": `env = { C = "workspace", D = "workspace" }
claude.auth_forward = "sync"
docker = { profile = "hardened", grants = { sudo = false, capabilities_add = ["NET_RAW"] } }
roles."acme/dev" = { env.D = "here", claude.auth_forward = "ignore", github.env.GH_TOKEN = "here" }
${SHOP}`,
  });
  const layers = { config: await home.config(), workspace: await home.workspace("shop") };
  expect(effectiveSettings({ ...layers, role: "acme/dev" })).toMatchObject({
    env: { A: "global", B: "role", C: "workspace", D: "here" },
    agents: { claude: { mode: "ignore", sourceDir: `${home.home}/.claude-work` } },
    github: { mode: "token", env: { GH_TOKEN: "here", GH_HOST: "global" } },
    profile: "hardened",
    grants: { memory: 8 * 1024 ** 3, sudo: false, capabilities_add: ["SYS_PTRACE", "NET_RAW"] },
    dirtyExitPolicy: "keep",
    globalMounts: [{ src: "/exact" }, { src: `${home.home}/docs`, readonly: true }],
  });
  expect(effectiveSettings({ ...layers, role: "acme/other", profile: "locked" })).toMatchObject({
    profile: "locked",
    agents: { claude: { mode: "sync" } },
    globalMounts: [{ src: "/namespace" }, {}],
  });
  expect(effectiveSettings({ ...layers, role: "constructor" }).globalMounts[0]?.src).toBe("/all");
});

test("the environment beats the file for host attach", async () => {
  await using home = configHome({ "config.toml": 'host_attach = true\nprefix = "C-b"\nescape_time = 10' });
  const config = await home.config();
  expect(attachSettings(config, {})).toMatchObject({ hostAttach: true, prefix: "C-b", escapeTime: "10" });
  expect(attachSettings(config, { JACKIN_HOST_ATTACH: "0" }).hostAttach).toBe(false);
});

test("BOM, CRLF, letter case and stray spaces change nothing", async () => {
  const clean = `default_role = "acme/dev"\ndefault_agent = "codex"\n${SHOP}isolation = "clone"\n`;
  const messy = `\ufeffdefault_role = " Acme/Dev"\ndefault_agent = "Codex "\n${SHOP.replaceAll('shop"', 'shop/ "')}isolation = "CLONE"\n`;
  await using home = configHome({ "workspaces/a.toml": clean, "workspaces/b.toml": messy.replaceAll("\n", " \r\n") });
  expect(await home.workspace(" B")).toEqual({ ...(await home.workspace("a")), name: "b" });
});

test("older files load as they are, and each lacking feature is named once", async () => {
  const text = `version = "v1alpha2"
[telemetry]
level = "debug"
categories = ["docker"]
[grok]
auth_forward = "sync"
[workspaces.old]
workdir = "/old"
default_agent = "grok"
op_account = "work"
mounts = [{ src = "~/old", dst = "/old" }]
env.KEY = { op = "op://a/b/c", path = "A/B/C" }
`;
  await using home = configHome({ "config.toml": text });
  expect(await home.workspace("old")).toMatchObject({
    mounts: [{ src: `${home.home}/old`, readonly: false, isolation: "shared" }],
    env: { KEY: { account: "work" } },
  });
  expect(home.warnings.map((warning) => /support (\w+)/.exec(warning)?.[1])).toEqual(["telemetry", "grok", "grok"]);
  expect(await home.read("config.toml")).toBe(text);
});

test.each([
  ['\n\nversion = "v1alpha10"', ":3: version is v1alpha10, but this jackin reads up to v1alpha9"],
  ['[env]\nA = "1"\nB = oops', ":3: not valid TOML at B"],
  ['[env]\nA = "1"\nA = "2"', ":3: not valid TOML at A"],
  ["prefix = “C-b”", ":1: not valid TOML at prefix: it has curly quotes"],
  ['[docker]\n\nprofile = "tight"', ':3: docker.profile cannot be "tight"'],
  ['[dokcer]\nprofile = "locked"', ":1: dokcer is not a known key; did you mean docker?"],
  ['[[docker]]\nprofile = "locked"', ":1: docker must be a table"],
  ['[git]\nprofile = "locked"', ":2: git.profile is not a known key"],
  ['[runtime]\ndefault_backend = "apple-container"', ':2: runtime.default_backend must be "docker"'],
  [
    '[docker.mounts.a]\nsrc = "/a"\ndst = "/a"\nisolation = "clone"',
    ":4: docker.mounts.a.isolation is not a known key",
  ],
  ['[docker.grants]\nmemory = "1.5G"', ":2: docker.grants.memory must be a whole number"],
  ['[codex]\nauth_forward = "oauth_token"', ":2: codex.auth_forward cannot be"],
  ['[env]\nDOCKER_HOST = "x"', ":2: env.DOCKER_HOST is reserved"],
  ["[env]\nPORT = 80", ":2: env.PORT must be text in quotes"],
  ['[env]\nA = { value = "x", ondemand = true }', ":2: env.A.ondemand is not a known key"],
  ['[roles."a/b"]\n[roles."A/b"]', ':1: roles names "A/b" twice'],
  ['prefix = "Control B"', ":1: prefix must be a key"],
])("config error: %j", async (text, message) => {
  await using home = configHome({ "config.toml": text });
  await expect(home.config()).rejects.toThrow(`${home.paths.config}/config.toml${message}`);
});

test.each([
  [
    `${SHOP}[[mounts]]\nsrc = "/a"\ndst = "/a"\nread_only = true`,
    ":8: mounts[1].read_only is not a known key; did you mean readonly?",
  ],
  [`${SHOP}[[mounts]]\nsrc = "/a"`, ":5: mounts[1].dst is required"],
  [`${SHOP}[[mounts]]\nsrc = "/a"\ndst = "/shop/"`, ":7: mounts[1].dst repeats /shop"],
  [`${SHOP}[[mounts]]\nsrc = "/a"\ndst = "//jackin/run"`, ":7: mounts[1].dst cannot be in /jackin"],
  [`${SHOP}[[mounts]]\nsrc = "/a"\ndst = "/a/../jackin"`, ":7: mounts[1].dst must be an absolute path"],
  [SHOP.replace("/shop", "/shopping"), ":1: workdir (/shopping) must be at, inside or above"],
  [`allowed_roles = ["a"]\ndefault_role = "b"\n${SHOP}`, ":2: default_role (b) must be one of allowed_roles"],
  [`copy_ignored = [\n".env",\n"../x"]\n${SHOP}`, ":3: copy_ignored[1] must be a relative path"],
])("workspace error %#", async (text, message) => {
  await using home = configHome({ "workspaces/shop.toml": text });
  await expect(home.workspace("shop")).rejects.toThrow(`shop.toml${message}`);
});

test("the deepest workspace fits a folder, and a broken file hides no other", async () => {
  await using home = configHome({
    "workspaces/shop.toml": `allowed_roles = ["a", "b"]\ndefault_role = "a"\nlast_role = "gone"\n${SHOP}`,
    "workspaces/all.toml": SHOP.replace("/src/shop", "/src"),
    "workspaces/bad.toml": "workdir =",
  });
  const { workspaces, broken } = await loadWorkspaces(home.paths, await home.config(), home.warn);
  const at = (cwd: string) => workspacesAt(workspaces, cwd).map(({ name }) => name);
  expect([at("/src/shop/app"), at("/src/shopping"), at("/elsewhere")]).toEqual([["shop"], ["all"], []]);
  expect(broken.map(({ name }) => name)).toEqual(["bad"]);
  const shop = await home.workspace("shop");
  expect(preferredRole(shop)).toBe("a");
  expect(() => assertRoleAllowed(shop, "gone")).toThrow("does not allow the role gone");
});
