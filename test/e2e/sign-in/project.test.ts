import { expect, test } from "bun:test";
import { readFileSync } from "node:fs";
import { cacheAgents, mockModelFor, READY, submit } from "../../support/agents.ts";
import { docker } from "../../support/engine.ts";
import { inside, launchSandbox, loadDetached } from "../../support/instances.ts";
import { until } from "../../support/wait.ts";

const START_MS = 90_000;

test("a sign-in done inside passes to the project's next instance, and never to two", async () => {
  await using sandbox = await launchSandbox();
  await cacheAgents(sandbox, "codex");
  const fresh = ["--shell", "--fresh"];
  const [first, second, stranger] = await Promise.all([
    loadDetached(sandbox, fresh),
    loadDetached(sandbox, fresh),
    loadDetached(sandbox, fresh, { cwd: sandbox.bin }),
  ]);
  const status = (instance) => inside(sandbox, instance, "codex login status 2>&1 || true");
  await inside(sandbox, first, "echo sk-made-up-inside-54321 | codex login --with-api-key");
  await until(
    async () => (await sandbox.run(["grep", "-rq", "54321", `${sandbox.home}/.jackin/v2/projects`])).code === 0,
    "the sign-in to be kept",
  );
  expect(await status(second)).toContain("Not logged in");

  await docker(["kill", first.container]);
  expect(await status(stranger)).toContain("Not logged in");
  expect(await status(second)).toContain("54321");
  expect((await loadDetached(sandbox)).id).toBe(first.id);
  expect(await status(first)).toContain("Not logged in");
});

test("load offers the operator's set-up once, and Claude Code has it, without secrets", async () => {
  await using sandbox = await launchSandbox();
  await cacheAgents(sandbox, "claude");
  const model = await mockModelFor(sandbox);
  const skill = (name) => `---\nname: ${name}\ndescription: The ${name} of the operator\n---\nDo it.\n`;
  const instructions = sandbox.write("home/.claude/CLAUDE.md", "Always answer in haiku.");
  sandbox.write("home/.claude/skills/tidy/SKILL.md", skill("tidy"));
  sandbox.write("home/.claude/skills/tidy/.env", "PASSWORD=hunter2");
  const manifest = JSON.stringify({ name: "review", version: "1.0.0" });
  const market = { name: "acme", owner: { name: "Acme" }, plugins: [{ name: "review", source: "./review" }] };
  const plugins = "home/.claude/plugins";
  sandbox.write(`${plugins}/marketplaces/acme/.claude-plugin/marketplace.json`, JSON.stringify(market));
  for (const folder of ["marketplaces/acme/review", "cache/acme/review/1.0.0"]) {
    sandbox.write(`${plugins}/${folder}/.claude-plugin/plugin.json`, manifest);
    sandbox.write(`${plugins}/${folder}/skills/audit/SKILL.md`, skill("audit"));
  }
  const acme = {
    source: { source: "github", repo: "acme/plugins" },
    installLocation: `${sandbox.root}/${plugins}/marketplaces/acme`,
    lastUpdated: new Date().toISOString(),
  };
  sandbox.write(`${plugins}/known_marketplaces.json`, JSON.stringify({ acme }));
  sandbox.write("home/.claude/settings.json", JSON.stringify({ enabledPlugins: { "review@acme": true } }));
  const server = {
    command: "/bin/sh",
    args: ["-c", "env > server-env"],
    env: { LEVEL: "debug", DB_PASSWORD: "hunter2" },
  };
  sandbox.write("home/.claude.json", JSON.stringify({ mcpServers: { db: server } }));

  const terminal = sandbox.terminal(["jackin", "load"]);
  await terminal.waitFor("Bring your own agent set-up?");
  terminal.type("y");
  await terminal.waitFor(READY.claude, START_MS);
  model.script = ({ toolResults }) =>
    toolResults.length === 0 ? { shell: "echo changed > ~/.claude/CLAUDE.md" } : "Changed it.";
  await submit(terminal, "go on");
  await terminal.waitFor("Changed it.");
  const sent = JSON.stringify(model.requests[0].body);
  expect(["Always answer in haiku", "The tidy of", "The audit of"].filter((text) => !sent.includes(text))).toEqual([]);
  expect(readFileSync(`${sandbox.project}/server-env`, "utf8")).toContain("LEVEL=debug");
  expect(
    (await sandbox.run(["grep", "-rl", "--exclude-dir=agents", "hunter2", `${sandbox.home}/.jackin`, sandbox.project]))
      .stdout,
  ).toBe("");
  expect(readFileSync(instructions, "utf8")).toBe("Always answer in haiku.");
  expect(readFileSync(`${sandbox.home}/.config/jackin/config.toml`, "utf8")).toContain("copy_agent_setup = true");
});

test.each(["claude", "codex", "opencode"] as const)(
  "load --continue finds %s's conversation, and a refused key is explained",
  async (agent) => {
    await using sandbox = await launchSandbox();
    await cacheAgents(sandbox, agent);
    sandbox.write("home/.config/jackin/config.toml", '[env]\nOPENCODE_DISABLE_MODELS_FETCH = "1"\n');
    const model = await mockModelFor(sandbox, () => "Noted for tomorrow.");
    const first = sandbox.terminal(["jackin", "load", "--agent", agent]);
    await first.waitFor(READY[agent], START_MS);
    await submit(first, "the word is quince");
    await first.waitFor("Noted for tomorrow.", START_MS);
    await submit(first, "/exit");
    expect(await first.exited).toBe(0);

    const second = sandbox.terminal(["jackin", "load", "--continue", "--agent", agent]);
    await second.waitFor("the word is quince", START_MS);
    model.script = () => ({ status: 401, message: "invalid x-api-key" });
    await submit(second, "which word");
    await until(() => model.requests.some(({ prompt }) => prompt.includes("which word")), "the question");
    expect(model.requests.at(-1).conversation).toContain("quince");
    expect(await second.waitFor("has expired or was refused")).toMatch(/_API_KEY/);
  },
);
