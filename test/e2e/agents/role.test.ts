import { expect, test } from "bun:test";
import { cacheAgents, mockModelFor, READY, submit } from "../../support/agents.ts";
import { ORDINARY_USER } from "../../support/engine.ts";
import { launchSandbox } from "../../support/instances.ts";

test("Claude Code gets a role's hooks and plugins and a lent subscription, and its commits get trailers", async () => {
  await using sandbox = await launchSandbox({ uid: ORDINARY_USER });
  await cacheAgents(sandbox, "claude");
  const shell = 'git commit -q --allow-empty -m "Hook said $FROM_HOOK"; cat ~/.claude/.credentials.json';
  const model = await mockModelFor(sandbox, ({ toolResults }) =>
    toolResults.length === 0 ? { shell } : "Committed it.",
  );
  const { ANTHROPIC_BASE_URL: url } = sandbox.env;
  model.key = "made-up-access-token";
  const login = {
    accessToken: model.key,
    refreshToken: "made-up-refresh-token",
    expiresAt: Date.now() + 3_600_000,
    scopes: ["user:inference"],
  };
  sandbox.write("home/.claude/.credentials.json", JSON.stringify({ claudeAiOauth: login }));
  sandbox.write(
    "home/.config/jackin/config.toml",
    `[git]\ndco = true\ncoauthor_trailer = true\n[env]\nANTHROPIC_BASE_URL = "${url}"\n`,
  );

  const market = `${sandbox.project}/market`;
  const catalogue = { name: "local", owner: { name: "Test" }, plugins: [{ name: "helper", source: "./helper" }] };
  sandbox.write(`${market}/.claude-plugin/marketplace.json`, JSON.stringify(catalogue));
  sandbox.write(`${market}/helper/.claude-plugin/plugin.json`, '{"name":"helper"}');
  sandbox.write(`${market}/helper/skills/tidy/SKILL.md`, "---\ndescription: Tidies the marmalade\n---\nTidy it.\n");
  sandbox.write("role/Dockerfile", "FROM projectjackin/construct:trixie\n");
  sandbox.write("role/source.sh", "\ufeffexport FROM_HOOK=hello\r\n");
  sandbox.write(
    "role/jackin.role.toml",
    `dockerfile = "Dockerfile"\n[hooks]\nsource = "source.sh"\n[claude]\nplugins = ["helper@local"]\n[[claude.marketplaces]]\nsource = "${market}"\n`,
  );
  sandbox.write("skills/mine/SKILL.md", "---\ndescription: Counts the spoons\n---\nCount them.\n");
  await sandbox.sh("git init -q");

  const terminal = sandbox.terminal(
    ["jackin", "load", "../role", ".", "--mount", "../skills:/home/agent/.claude/skills"],
    { env: { ANTHROPIC_BASE_URL: "", ANTHROPIC_API_KEY: "" } },
  );
  await terminal.waitFor((text) => text.includes("Trust") || text.includes(READY.claude), 90_000);
  if (!terminal.text().includes(READY.claude)) terminal.type("y");
  await terminal.waitFor(READY.claude, 90_000);
  expect(terminal.output).toContain("Claude Code uses the subscription");
  await submit(terminal, "commit, please");
  await terminal.waitFor("Committed it.");

  const [first, last] = [model.requests[0], model.requests.at(-1)];
  expect(JSON.stringify(first.body)).toContain("Tidies the marmalade");
  expect(JSON.stringify(first.body)).toContain("Counts the spoons");
  expect(await sandbox.sh("ls ../skills/mine ~/.jackin/v2/projects/*/history/.claude/projects")).toMatch(/SKILL.md/);
  expect(last.toolResults[0]).toContain("jackin_placeholder_");
  expect(last.toolResults[0]).not.toContain(model.key);
  expect(last.toolResults[0]).not.toContain(login.refreshToken);
  expect((await sandbox.sh("git log --format=%B")).split("\n")).toEqual([
    "Hook said hello",
    "",
    "Signed-off-by: Test Operator <operator@example.test>",
    "Co-authored-by: Claude <noreply@anthropic.com>",
  ]);
});
