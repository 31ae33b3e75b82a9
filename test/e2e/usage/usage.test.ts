import { afterAll, beforeAll, expect, test } from "bun:test";
import type { Link } from "../../../src/shared/protocol/link.ts";
import { greet } from "../../../src/shared/protocol/messages/hello.ts";
import { KillSession, NewSession } from "../../../src/shared/protocol/messages/sessions.ts";
import { ReadStatus } from "../../../src/shared/protocol/messages/status.ts";
import { ReadUsage, UsageChanged, type UsageReport } from "../../../src/shared/protocol/messages/usage.ts";
import { connectLink } from "../../../src/shared/protocol/socket.ts";
import { cacheAgents, MADE_UP_KEY, mockModelFor } from "../../support/agents.ts";
import { docker, offerToContainers } from "../../support/engine.ts";
import { type Instance, inside, json, launchSandbox, loadDetached } from "../../support/instances.ts";
import { type MockModel, USAGE } from "../../support/mock-model.ts";
import type { Sandbox } from "../../support/sandbox.ts";
import { MockQuota } from "../../support/usage.ts";
import { until } from "../../support/wait.ts";

const SLOW_MS = 240_000;
const quota = new MockQuota();
let sandbox: Sandbox;
let model: MockModel;
let instance: Instance;
let link: Link;
let pushed: UsageReport;
const panes: Record<string, number> = {};

/** Each turn runs a command, and Claude leaves that to a subagent. */
function script({ prompt, tools, toolResults }) {
  if (toolResults.length > 0 || prompt.includes("task-notification")) return "All done.";
  return prompt.includes("Delegate") && tools.includes("Agent")
    ? { tool: "Agent", input: { description: "Help", prompt: "Run it", subagent_type: "general-purpose" } }
    : { shell: "true" };
}

const reported = (replies: number) => ({
  input_tokens: replies * USAGE.input,
  output_tokens: replies * USAGE.output,
  cache_read_tokens: replies * USAGE.cached,
  cache_write_tokens: 0,
});

const usage = async () => (await json(sandbox, ["usage", instance.id])).instances[0];

/** Runs one turn in a new pane, and checks that pane's totals against what the model reported to that agent. */
async function turn(agent: string, start: object): Promise<number> {
  const all = () => model.requests.filter(({ headers }) => headers["user-agent"].startsWith(agent)).length;
  const before = all();
  const { id } = await link.call(NewSession, { program: { kind: "agent", agent, ...start } });
  const mine = (session) => session.id === id;
  let seen = {};
  const counted = async () => {
    const status = (await link.call(ReadStatus, {})).sessions.find(mine);
    const pane = (await link.call(ReadUsage, { quota: "cached" })).panes.find(mine);
    const replies = all() - before;
    seen = { status, pane, replies };
    return status.outcome === "finished" && replies >= 2 && pane.tokens?.output >= replies * USAGE.output;
  };
  await until(counted, () => `every reply in ${JSON.stringify(seen)}`, SLOW_MS / 2);
  expect((await usage()).sessions.find(mine)).toMatchObject({ ...reported(all() - before), model: expect.any(String) });
  return id;
}

beforeAll(async () => {
  sandbox = await launchSandbox({ env: { JACKIN_PREFIX: "C-b" } });
  await cacheAgents(sandbox, "claude", "codex", "opencode");
  model = await mockModelFor(sandbox, script);
  quota.modelPort = model.port;
  const offered = await offerToContainers(quota.port);
  sandbox.defer(() => offered[Symbol.dispose]());
  Object.assign(sandbox.env, { CLAUDE_CODE_OAUTH_TOKEN: MADE_UP_KEY, ANTHROPIC_BASE_URL: offered.url });
  sandbox.write("home/.config/jackin/config.toml", `[claude]\nauth_forward = "oauth_token"\n`);
  instance = await loadDetached(sandbox);
  link = await connectLink(`${sandbox.home}/.jackin/v2/run/${instance.id}/jackin.sock`);
  await greet(link, "controller");
  link.on(UsageChanged, (report) => {
    pushed = report;
  });
  await link.call(ReadUsage, { quota: "cached", watch: true });
}, SLOW_MS);

afterAll(async () => {
  link?.close();
  await quota[Symbol.asyncDispose]();
  await sandbox.dispose();
});

test.concurrent.each(["claude", "codex", "opencode"])(
  "the real %s's totals are what the model reported, and count from a resume",
  async (agent) => {
    const id = await turn(agent, { prompt: agent === "claude" ? "Delegate this" : "Run it" });
    const { conversation } = (await link.call(ReadStatus, {})).sessions.find((session) => session.id === id);
    await link.call(KillSession, { id });
    // A second start of OpenCode would double this file's time.
    if (agent !== "opencode") panes[agent] = await turn(agent, { resume: { id: conversation.id }, prompt: "Again" });
  },
  SLOW_MS,
);

test("the instance keeps closed panes in its total, and a watcher was told", async () => {
  expect((await usage()).total).toMatchObject(reported(model.requests.length));
  expect(pushed.total.output).toBe(model.requests.length * USAGE.output);
});

test("INV-D18: the account list comes from memory while that is warm", async () => {
  const { accounts } = JSON.parse(await inside(sandbox, instance, "jackin-capsule usage accounts"));
  expect(accounts).toEqual((await usage()).accounts);
  expect(accounts).toMatchObject([
    { provider: "claude", status: "fresh", windows: [{ remaining_percent: 89 }, { remaining_percent: 73 }] },
    { provider: "codex", status: "unsupported" },
    { provider: "opencode", status: "unsupported" },
  ]);
  expect(quota.requests).toMatchObject([{ headers: { authorization: `Bearer ${MADE_UP_KEY}` } }]);
});

test("token-usage answers for a session, and names a wrong one", async () => {
  const ask = async (id: number) => JSON.parse(await inside(sandbox, instance, `jackin-capsule token-usage ${id}`));
  expect((await ask(panes.claude)).summary).toMatchObject(reported(2));
  expect((await ask(1)).summary).toBeNull();
  await expect(ask(99)).rejects.toThrow("There is no session 99");
});

test("the context bar, the dialog and the host show the same", async () => {
  for (const id of [1, panes.codex]) await link.call(KillSession, { id });
  await until(async () => (await link.call(ReadStatus, {})).sessions.length === 1, "Claude to be alone");
  const terminal = sandbox.terminal(["jackin", "hardline", instance.id]);
  await terminal.waitFor("Session 89% · Weekly 73%");
  terminal.type("\x02u");
  const shown = /Session +■+□ 89% left · resets in [\s\S]*Claude \w+ +200 in · 40 out · 60 cache read/;
  await terminal.waitFor(shown);
  expect(await sandbox.must(["jackin", "usage"])).toMatch(shown);
});

test("a stopped instance keeps its total", async () => {
  await docker(["kill", instance.container], sandbox.env.DOCKER_HOST);
  expect(await usage()).toMatchObject({ live: false, total: reported(model.requests.length), sessions: [] });
});
