import { expect, test } from "bun:test";
import { mkdirSync, readFileSync, statSync } from "node:fs";
import { InstanceStore } from "../../../src/host/instances/store.ts";
import { resolvePaths } from "../../../src/host/system/paths.ts";
import { cacheAgents, MADE_UP_KEY, mockModelFor, READY, submit } from "../../support/agents.ts";
import { docker, ORDINARY_USER, resourcesOf } from "../../support/engine.ts";
import { launchSandbox, loadDetached, shellAnswers } from "../../support/instances.ts";
import { KEY, type TestTerminal } from "../../support/terminal.ts";
import { until } from "../../support/wait.ts";

const START_MS = 90_000;
const SHIFT_ENTER = "\x1b[13;2u";
const NOTHING = { containers: [], networks: [], volumes: [] };
const TWO_LINES = "first line\nsecond line";

async function submitTwoLines(terminal: TestTerminal): Promise<void> {
  terminal.paste("first line");
  await terminal.waitFor("first line");
  terminal.type(SHIFT_ENTER);
  await submit(terminal, "second line");
}

const onlyInstance = (sandbox) => new InstanceStore(resolvePaths(sandbox.env)).list().instances[0];

async function exit(terminal: TestTerminal): Promise<void> {
  await submit(terminal, "/exit");
  expect(await terminal.exited).toBe(0);
  expect(terminal.leftovers()).toEqual([]);
}

test("Claude Code works, outlives its terminal and a crash, exits clean, and only its project finds the conversation", async () => {
  await using sandbox = await launchSandbox();
  await cacheAgents(sandbox, "claude");
  const rest = Promise.withResolvers<void>();
  async function* reply() {
    yield "The file is written.\n\n";
    await rest.promise;
    yield "That is all.";
  }
  const file = `${sandbox.project}/from-claude.txt`;
  const model = await mockModelFor(sandbox, ({ toolResults }) =>
    toolResults.length === 0 ? { write: file, content: "hello" } : reply(),
  );

  const first = sandbox.terminal(["jackin", "load"], { kitty: true });
  await first.waitFor("▌ Claude Code uses ANTHROPIC_API_KEY", START_MS);
  await first.waitFor(READY.claude, START_MS);

  await submitTwoLines(first);
  await first.waitFor("The file is written.");
  expect(readFileSync(file, "utf8")).toBe("hello");
  expect(model.requests[0]).toMatchObject({ key: MADE_UP_KEY, prompt: expect.stringContaining(TWO_LINES) });
  expect(await docker(["inspect", ...(await resourcesOf(sandbox)).containers])).not.toContain(MADE_UP_KEY);

  await first.close();
  rest.resolve();
  const { id, container } = onlyInstance(sandbox);
  const second = sandbox.terminal(["jackin", "hardline"], { kitty: true });
  await second.waitFor(id);
  second.type(KEY.enter);
  await second.waitFor((text) => text.includes("That is all.") && !text.includes("esc to interrupt"));
  await second.close();
  const third = sandbox.terminal(["jackin", "hardline", id], { kitty: true });
  const conversation = (text: string) => text.slice(text.indexOf("first line"), text.indexOf("That is all."));
  expect(conversation(await third.waitFor("That is all."))).toBe(conversation(second.text()));

  const saved = async () =>
    (await sandbox.run(["grep", "-rq", "That is all", resolvePaths(sandbox.env).projects])).code === 0;
  await until(saved, "Claude to save its reply");
  await docker(["kill", container]);
  await third.exited;
  await loadDetached(sandbox, ["--agent", "claude"]);
  const recovered = sandbox.terminal(["jackin", "hardline", id]);
  await recovered.waitFor((text) => text.includes("That is all.") && text.includes(READY.claude), START_MS);
  await exit(recovered);
  expect(await resourcesOf(sandbox)).toEqual(NOTHING);

  model.script = () => "I remember.";
  const other = `${sandbox.root}/other`;
  mkdirSync(other);
  const resumeByHand = async (cwd: string) => {
    const shell = sandbox.terminal(["jackin", "load", "--shell"], { cwd });
    await shellAnswers(shell);
    shell.type('claude --continue --print "asking in $PWD"; echo ended-$?\r');
    await shell.waitFor(/ended-\d/);
  };
  model.requests.length = 0;
  await Promise.all([resumeByHand(sandbox.project), resumeByHand(other)]);
  const asking = (folder: string) => model.requests.find(({ prompt }) => prompt.includes(`asking in ${folder}`));
  expect(asking(sandbox.project).conversation).toContain("second line");
  expect(asking(other).conversation).not.toContain("second line");
});

test.each(["codex", "opencode"] as const)("%s does a task for an ordinary user, and exits clean", async (agent) => {
  await using sandbox = await launchSandbox({ uid: ORDINARY_USER });
  await cacheAgents(sandbox, agent);
  await sandbox.sh("git init -q");
  // With no route out, OpenCode waits 10 s for its list of models.
  sandbox.write("home/.config/jackin/config.toml", '[env]\nOPENCODE_DISABLE_MODELS_FETCH = "1"\n');
  const model = await mockModelFor(sandbox, ({ toolResults }) =>
    toolResults.length === 0 ? { shell: "echo hello > made.txt && git add . && git commit -qm Made" } : "Committed it.",
  );
  const terminal = sandbox.terminal(["jackin", "load", "--agent", agent], { kitty: true });
  await terminal.waitFor(READY[agent], START_MS);
  await submitTwoLines(terminal);
  await terminal.waitFor("Committed it.", START_MS);
  expect(model.requests[0].prompt).toContain(TWO_LINES);
  expect(statSync(`${sandbox.project}/made.txt`).uid).toBe(ORDINARY_USER);
  expect(await sandbox.sh("git log --format='%an: %s'")).toBe("Test Operator: Made");
  await exit(terminal);
  expect(await resourcesOf(sandbox)).toEqual(NOTHING);
});

test("with no credential, each agent reaches its own login screen", async () => {
  await using sandbox = await launchSandbox();
  await cacheAgents(sandbox, "claude", "codex", "amp", "kimi");
  const terminal = sandbox.terminal(["jackin", "load", "--agent", "kimi"]);
  await terminal.waitFor("Run /login", START_MS);
  terminal.paste("/login");
  await terminal.waitFor("> /login");
  terminal.type(KEY.enter);
  await terminal.waitFor("Select a platform");
  for (const [agent, screen] of [
    ["amp", "log in to Amp?"],
    ["claude", "Select login method"],
    ["codex", "Sign in with ChatGPT"],
  ]) {
    const tab = sandbox.terminal(["jackin", "hardline", "--new", "--agent", agent]);
    expect(await tab.waitFor(screen, START_MS)).toContain(screen);
  }
});
