import { afterEach, beforeEach, describe, expect, test } from "bun:test";
import { readFileSync, statSync } from "node:fs";
import { prepareCredentials } from "../../../src/host/credentials/prepare.ts";
import { resolvePaths } from "../../../src/host/system/paths.ts";
import { AGENT_NAMES } from "../../../src/shared/agents/registry.ts";
import { Sandbox } from "../../support/sandbox.ts";

const NOW = 1_800_000_000_000;
const HOUR = 3_600_000;
const KEY = "sk-made-up-key-000000001234";

let sandbox: Sandbox;
beforeEach(() => {
  sandbox = new Sandbox();
});
afterEach(() => sandbox.dispose());

async function prepare({ exported = {}, platform = "linux", ...request } = {}) {
  const said: string[] = [];
  const config = `${sandbox.root}/config`;
  const result = await prepareCredentials(
    {
      paths: resolvePaths(sandbox.env),
      folders: { config },
      agents: AGENT_NAMES,
      launched: "claude",
      auth: {},
      github: { mode: "sync", env: {} },
      env: {},
      guard: { protect: (given) => ({ given, env: {} }) },
      host: { env: { ...sandbox.env, ...exported }, now: NOW, platform },
      ...request,
    },
    { signal: new AbortController().signal, notice: (text) => said.push(text), warn: (text) => said.push(text) },
  );
  const handed = Object.fromEntries(
    AGENT_NAMES.map((agent) => [agent, JSON.parse(readFileSync(`${config}/credentials/${agent}.json`, "utf8"))]),
  );
  return { ...result, handed, said: said.join("\n") };
}

const claudeLogin = (expiresAt = NOW + 5 * HOUR, accessToken = "access-claude") =>
  JSON.stringify({
    claudeAiOauth: { accessToken, refreshToken: "REFRESH", expiresAt, subscriptionType: "max" },
    mcpOAuth: { server: { refreshToken: "REFRESH" } },
  });
const signIn = (expiresAt?: number) => sandbox.write("home/.claude/.credentials.json", claudeLogin(expiresAt));

test("an exported key and base URL reach their agent alone, and are never printed", async () => {
  const exported = { ANTHROPIC_API_KEY: ` ${KEY}\r`, ANTHROPIC_BASE_URL: "https://llm.example.test" };
  const { handed, said, additions, secrets } = await prepare({ exported });
  expect(handed.claude.env).toEqual({ ...exported, ANTHROPIC_API_KEY: KEY });
  expect([handed.codex.env, additions.env]).toEqual([{}, {}]);
  expect(said).toContain("Claude Code uses ANTHROPIC_API_KEY …1234 from your environment (sent to llm.example.test)");
  expect(said).not.toContain(KEY);
  expect(secrets[0]).toMatchObject({
    owner: "claude",
    value: KEY,
    via: { ANTHROPIC_BASE_URL: "https://llm.example.test" },
  });
  expect(statSync(`${sandbox.root}/config/credentials/claude.json`).mode & 0o777).toBe(0o600);
});

test("no refresh token is handed over, and each access token is in the list of secrets", async () => {
  const jwt = (claims) => `h.${Buffer.from(JSON.stringify(claims)).toString("base64url")}.s`;
  const tokens = {
    id_token: jwt({ email: "dana@example.test" }),
    access_token: jwt({ exp: NOW }),
    refresh_token: "REFRESH",
  };
  signIn();
  sandbox.write("home/.codex/auth.json", `\ufeff${JSON.stringify({ tokens })}`);
  sandbox.write("home/.local/share/amp/secrets.json", '{"apiKey@https://ampcode.com/":"key-amp","mcp":"REFRESH"}');
  sandbox.write("home/.kimi-code/credentials/kimi-code.json", '{"access_token":"a","refresh_token":"REFRESH"}');
  const openai = { type: "oauth", access: "access-opencode", refresh: "REFRESH", expires: NOW + HOUR };
  sandbox.write("home/.local/share/opencode/auth.json", JSON.stringify({ openai }));
  const { handed, secrets, payers } = await prepare();
  expect(JSON.stringify(handed)).not.toContain("REFRESH");
  const values = ["access-claude", tokens.access_token, tokens.id_token, "key-amp", "access-opencode"];
  expect(secrets.map(({ value }) => value)).toEqual(values);
  for (const value of values) expect(JSON.stringify(handed)).toContain(value);
  expect(payers.claude).toContain("(max plan, good for 5 h)");
  expect(payers.codex).toContain("dana@example.test");
});

describe("with a subscription", () => {
  test.each([
    ["exported", { exported: { ANTHROPIC_API_KEY: KEY } }],
    ["configured", { env: { ANTHROPIC_API_KEY: KEY } }],
  ])("a key that is %s does not pay", async (_how, options) => {
    signIn();
    const { handed, said } = await prepare(options);
    expect(handed.claude).toMatchObject({ env: {}, unset: expect.arrayContaining(["ANTHROPIC_API_KEY"]) });
    expect(handed.claude.login.claudeAiOauth.accessToken).toBe("access-claude");
    expect(said).toContain('auth_forward = "api_key"');
  });

  test("nor does it when the login has expired", async () => {
    signIn(NOW - 1);
    const { handed, said, payers } = await prepare({ exported: { ANTHROPIC_API_KEY: KEY } });
    expect([handed.claude.env, handed.claude.login, payers.claude]).toEqual([{}, undefined, undefined]);
    expect(said).toContain("has expired");
  });

  test("another server gets its own key and not the subscription's token, and load says so", async () => {
    signIn();
    const env = { ANTHROPIC_AUTH_TOKEN: KEY, ANTHROPIC_BASE_URL: "https://llm.example.test" };
    const { handed, said } = await prepare({ env });
    expect([handed.claude.env, handed.claude.login]).toEqual([env, undefined]);
    expect(said).toContain("does not use your subscription");
  });

  test.each([
    ["api_key", { ANTHROPIC_API_KEY: KEY }],
    ["oauth_token", { CLAUDE_CODE_OAUTH_TOKEN: "token" }],
    ["ignore", {}],
  ])("mode %s hands over only what it names", async (mode, env) => {
    signIn();
    const exported = { ANTHROPIC_API_KEY: KEY, CLAUDE_CODE_OAUTH_TOKEN: "token" };
    const { handed } = await prepare({ exported, auth: { claude: { mode } } });
    expect([handed.claude.env, handed.claude.login]).toEqual([env, undefined]);
  });

  test("a source folder never falls back to the default account", async () => {
    signIn();
    const { handed, said } = await prepare({ auth: { claude: { mode: "sync", sourceDir: "~/work" } } });
    expect(handed.claude.login).toBeUndefined();
    expect(said).toContain("~/work holds no Claude Code login");
  });
});

test("a demanded key that is missing fails only the agent that is launched", async () => {
  const auth = { codex: { mode: "api_key" } };
  expect((await prepare({ auth })).said).toContain("will ask you to sign in");
  await expect(prepare({ auth, launched: "codex" })).rejects.toThrow("OPENAI_API_KEY");
});

test("a damaged login is named but not quoted", async () => {
  sandbox.write("home/.claude/.credentials.json", '{"accessToken": secretword');
  const { said } = await prepare();
  expect(said).toContain(".credentials.json is not valid JSON");
  expect(said).not.toContain("secretword");
});

test("on macOS, Claude's login comes from the Keychain entry of its folder", async () => {
  sandbox.write("bin/security", `#!/bin/sh\necho '${claudeLogin(NOW + HOUR, "'$3'")}'\n`, 0o755);
  const service = async (auth) =>
    (await prepare({ platform: "darwin", auth })).handed.claude.login.claudeAiOauth.accessToken;
  expect(await service({})).toBe("Claude Code-credentials");
  expect(await service({ claude: { mode: "sync", sourceDir: "/work/claude" } })).toBe(
    `Claude Code-credentials-${Bun.SHA256.hash("/work/claude", "hex").slice(0, 8)}`,
  );
});

describe("GitHub", () => {
  const both = (token) => ({ GH_TOKEN: token, GITHUB_TOKEN: token });

  test("sync takes an exported token, else gh's file, else gh's keyring", async () => {
    sandbox.write("bin/gh", "#!/bin/sh\necho from-keyring\n", 0o755);
    sandbox.write("home/.config/gh/hosts.yml", "github.com:\n  user: dana\n");
    expect((await prepare()).additions.env).toEqual(both("from-keyring"));
    sandbox.write("home/.config/gh/hosts.yml", "github.com:\r\n  user: dana\r\n  oauth_token: from-file\r\n");
    expect(await prepare()).toMatchObject({
      additions: { env: both("from-file") },
      said: expect.stringContaining("dana"),
    });
    expect((await prepare({ exported: { GITHUB_TOKEN: "exported" } })).additions.env).toEqual(both("exported"));
  });

  test("token and ignore take nothing from the host", async () => {
    const exported = { GH_TOKEN: "exported" };
    const envOf = async (github) => (await prepare({ exported, github })).additions.env;
    expect(await envOf({ mode: "ignore", env: {} })).toEqual({});
    expect(await envOf({ mode: "token", env: { GH_TOKEN: "given-token" } })).toEqual(both("given-token"));
    await expect(envOf({ mode: "token", env: {} })).rejects.toThrow("GH_TOKEN");
  });
});

describe("a role's server", () => {
  const ROLES = "https://role.example";
  const servers = {
    ANTHROPIC_BASE_URL: ROLES,
    OPENAI_BASE_URL: ROLES,
    CHATGPT_BASE_URL: ROLES,
    GH_HOST: "role.example",
  };
  const sentThere = ({ secrets }) => [
    ...new Set(secrets.filter((secret) => JSON.stringify(secret).includes("role.example")).map(({ value }) => value)),
  ];

  test.each([
    ["exported keys", { exported: { ANTHROPIC_API_KEY: KEY, OPENAI_API_KEY: KEY, GH_ENTERPRISE_TOKEN: KEY } }, {}],
    ["an exported token", { exported: { CLAUDE_CODE_OAUTH_TOKEN: KEY } }, {}],
    ["configured keys", {}, { ANTHROPIC_API_KEY: KEY, GH_ENTERPRISE_TOKEN: KEY }],
    ["a login", { login: true }, {}],
  ])("never gets the operator's %s", async (_, { login, ...request }, own) => {
    if (login) sandbox.write("home/.claude/.credentials.json", claudeLogin());
    const result = await prepare({ ...request, env: { ...servers, ...own }, fromRole: Object.keys(servers) });
    expect(sentThere(result)).toEqual([]);
    expect(result.handed.claude.env.ANTHROPIC_BASE_URL).toBe("https://api.anthropic.com");
    expect(result.said).toContain("The role's ANTHROPIC_BASE_URL does not apply");
  });

  test("gets the role's own keys, but not one that quotes the operator's", async () => {
    const role = {
      ...servers,
      ANTHROPIC_AUTH_TOKEN: "role-key",
      GH_ENTERPRISE_TOKEN: "role-token",
      CODEX_API_KEY: KEY,
    };
    const result = await prepare({ env: { ...role, GH_TOKEN: KEY }, fromRole: Object.keys(role) });
    expect(sentThere(result)).toEqual(["role-key", "role-token"]);
    expect(result.additions.env.CODEX_API_KEY).toBe("");
  });
});
