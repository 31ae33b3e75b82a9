import { expect, test } from "bun:test";
import { existsSync, readFileSync, statSync } from "node:fs";
import { cacheAgents, READY, submit } from "../../support/agents.ts";
import { docker } from "../../support/engine.ts";
import { launchSandbox, loadDetached } from "../../support/instances.ts";
import { CLAUDE_TOKEN, mockAccounts } from "../../support/mock-accounts.ts";
import type { Sandbox } from "../../support/sandbox.ts";
import { KEY } from "../../support/terminal.ts";
import { until } from "../../support/wait.ts";

const START_MS = 90_000;

/** The files in the home that hold one of the secrets, apart from the agents' programs. */
async function holders(sandbox: Sandbox, secrets: string[]): Promise<string[]> {
  const search = ["grep", "-rlsaFf", "-", "-D", "skip", "--exclude-dir=agents", "."];
  const { stdout } = await sandbox.run(search, { cwd: sandbox.home, stdin: secrets.join("\n") });
  return stdout.split("\n").filter(Boolean).sort();
}

test("the first load signs in to Claude Code without showing the token, and explains its expiry", async () => {
  await using sandbox = await launchSandbox({ env: { JACKIN_OFFER_LOGIN: "", JACKIN_DEBUG: "1" } });
  await cacheAgents(sandbox, "claude");
  const { claude, model, sealed } = await mockAccounts(sandbox);
  const terminal = sandbox.terminal(sealed("jackin", "load"), { cols: 80 });
  await terminal.waitFor("Sign in to Claude Code once");
  terminal.type(KEY.enter);
  await terminal.waitFor("Paste code here", START_MS);
  terminal.paste("made-up-code#state");
  await terminal.waitFor("***");
  terminal.type(KEY.enter);
  await terminal.waitFor(READY.claude, START_MS);
  expect(terminal.output).toContain("Signed in to Claude Code until");
  expect(Bun.stripANSI(terminal.output)).not.toMatch(/sk-ant-oat|made_up/);
  await submit(terminal, "first question");
  await terminal.waitFor("Hello from the mock.");
  expect(model.requests[0].key).toBe(CLAUDE_TOKEN);
  const stored = ".jackin/v2/logins/claude/token.json";
  expect(await holders(sandbox, ["made_up-Token"])).toEqual([
    expect.stringMatching(/gateway\/settings.json$/),
    `./${stored}`,
  ]);
  expect(statSync(`${sandbox.home}/${stored}`).mode & 0o777).toBe(0o600);
  expect([".claude", ".claude.json"].filter((name) => existsSync(`${sandbox.home}/${name}`))).toEqual([]);

  claude.token = "another";
  await submit(terminal, "second question");
  expect(await terminal.waitFor("has expired or was refused")).toMatch(/jackin[\s▌]+login[\s▌]+claude/);

  expect(await sandbox.must(["jackin", "logout", "claude"])).toBe("Signed out of Claude Code.");
  expect(existsSync(`${sandbox.home}/${stored}`)).toBe(false);
});

test("one Codex login keeps ten detached instances signed in through three expiries", async () => {
  await using sandbox = await launchSandbox();
  await cacheAgents(sandbox, "codex");
  const { issuer, model, sealed } = await mockAccounts(sandbox);
  const own = sandbox.write("home/.codex/auth.json", '{"OPENAI_API_KEY":"the host\'s own"}');
  issuer.lifeSeconds = 2;
  const terminal = sandbox.terminal(sealed("jackin", "login", "codex"));
  await terminal.waitFor("auth.openai.com", START_MS);
  const [, state] = await until(() => /state=([\w-]+)[&\s]/.exec(terminal.output), "the link");
  await sandbox.must(sealed("curl", "-sS", `http://127.0.0.1:1455/auth/callback?code=made-up&state=${state}`, "-L"));
  await terminal.waitFor("Signed in to Codex as dana@example.test");
  expect(await terminal.exited).toBe(0);
  expect(terminal.leftovers()).toEqual([]);

  const instances = await Promise.all(Array.from({ length: 10 }, () => loadDetached(sandbox, ["--shell", "--fresh"])));
  const ask = `file=/jackin/config/credentials/codex.json
    curl -s -H "Authorization: Bearer $(grep access_token $file | cut -d'"' -f4)" "$(grep CHATGPT_BASE_URL $file | cut -d'"' -f4)/me"`;
  const askAll = () => Promise.all(instances.map(({ container }) => docker(["exec", container, "sh", "-c", ask])));
  const loginFile = `${sandbox.home}/.jackin/v2/logins/codex/login.json`;
  for (let expiry = 1; expiry <= 3; expiry++) {
    const { accessToken } = JSON.parse(readFileSync(loginFile, "utf8"));
    await until(() => !issuer.accepts(accessToken), "the access token to expire");
    if (expiry === 3) issuer.lifeSeconds = 3600;
    expect(await askAll()).toEqual(Array(10).fill("signed in"));
  }
  expect(issuer.refreshes).toBeGreaterThanOrEqual(3);
  const tab = sandbox.terminal(["jackin", "hardline", "--new", "--agent", "codex", instances[0].id]);
  await tab.waitFor(READY.codex, START_MS);
  await submit(tab, "a question");
  await tab.waitFor("Hello from the mock.");
  expect(model.requests[0].headers["chatgpt-account-id"]).toBe("account-1");
  expect(issuer.reuses).toBe(0);
  expect((await holders(sandbox, issuer.issued)).filter((path) => !path.endsWith("/gateway/settings.json"))).toEqual([
    "./.jackin/v2/logins/codex/login.json",
  ]);
  expect(readFileSync(own, "utf8")).toBe('{"OPENAI_API_KEY":"the host\'s own"}');

  await sandbox.must(["jackin", "logout"]);
  expect(await docker(["exec", instances[1].container, "sh", "-c", ask])).toContain(
    "Run `jackin login codex` on the host",
  );
});

test("a sign-in that fails, prints no token or is cancelled stores nothing, and a no is kept", async () => {
  await using sandbox = await launchSandbox({ env: { JACKIN_OFFER_LOGIN: "" } });
  sandbox.write("bin/claude", '#!/bin/sh\nprintf "\\033[?25lStatus? "; read status; exit $status\n', 0o755);
  for (const [keys, status, said] of [
    ["3\r", 1, "ended with status 3"],
    ["0\r", 1, "printed no token"],
    [KEY.ctrlC, 130, "nothing was stored"],
  ] as const) {
    const terminal = sandbox.terminal(["jackin", "login", "claude"]);
    await terminal.waitFor("Status?");
    terminal.type(keys);
    expect([await terminal.exited, terminal.leftovers()]).toEqual([status, []]);
    expect(terminal.text()).toContain(said);
  }
  expect((await sandbox.jackin(["login", "claude"])).stderr).toContain("needs a terminal");
  expect(await sandbox.must(["jackin", "logout", "claude"])).toContain("holds no login");

  sandbox.write("home/.npmrc", "registry=none-in-tests\n");
  const offered = sandbox.terminal(["jackin", "load"]);
  await offered.waitFor("Sign in to Claude Code once");
  offered.type("n");
  await offered.waitFor("could not be fetched");
  expect(await sandbox.terminal(["jackin", "load"]).waitFor("could not be fetched")).not.toContain("Sign in");
});
