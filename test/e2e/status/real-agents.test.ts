import { afterAll, beforeAll, describe, expect, test } from "bun:test";
import { NewSession, ReadSession, SendText } from "../../../src/shared/protocol/messages/sessions.ts";
import { ExplainStatus } from "../../../src/shared/protocol/messages/status.ts";
import { cacheAgents, mockModelFor } from "../../support/agents.ts";
import { type Instance, inside, launchSandbox, loadDetached } from "../../support/instances.ts";
import type { Sandbox } from "../../support/sandbox.ts";
import { watchStatus } from "../../support/status.ts";
import { until } from "../../support/wait.ts";

const START_MS = 120_000;
const TEST_MS = 240_000;

/** By hand, since a tab of their own would have approvals off. */
const ASKING = {
  claude: "claude --permission-mode manual",
  codex: "codex -a on-request -s read-only",
  opencode: `OPENCODE_PERMISSION='{"bash":"ask"}' opencode -m anthropic/claude-sonnet-4-5`,
};
const CUE_WORDS =
  "Do you want to proceed?\n\n1. Yes\n\nPermission required. Allow once.\n\nesc to interrupt · esc to cancel";

describe.each(["their own reports", "screen cues alone"])("real agents, by %s", (mode) => {
  const reports = mode === "their own reports";
  /** By the task's name. Its reply stops half-way until the test resolves it. */
  const held = new Map<string, PromiseWithResolvers<void>>();
  let sandbox: Sandbox;
  let instance: Instance;
  let watch: Awaited<ReturnType<typeof watchStatus>>;

  async function* reply(task: string) {
    yield `Half-way through ${task}.\n\n`;
    await held.getOrInsertComputed(task, () => Promise.withResolvers()).promise;
    yield CUE_WORDS;
  }

  beforeAll(async () => {
    sandbox = await launchSandbox();
    await cacheAgents(sandbox, "claude", "codex", "opencode");
    await mockModelFor(sandbox, ({ api, prompt, toolResults }) => {
      const task = prompt.match(/task-\w+-\w+/g).at(-1);
      if (task.endsWith("fail")) return { status: 400, message: "The mock refuses" };
      if (!task.endsWith("ask") || toolResults.length > 0) return reply(task);
      const escalated = { cmd: `touch ${task}`, sandbox_permissions: "require_escalated", justification: "May I?" };
      return api === "openai" ? { tool: "exec_command", input: escalated } : { shell: `touch ${task}` };
    });
    if (!reports)
      sandbox.write("home/.config/jackin/config.toml", '[env]\nJACKIN_OSC_STATUS = "off"\nOPENCODE_PURE = "1"\n');
    instance = await loadDetached(sandbox);
    watch = await watchStatus(`${sandbox.home}/.jackin/v2/run/${instance.id}/jackin.sock`);
  }, TEST_MS);

  afterAll(() => sandbox.dispose(), TEST_MS);

  const shows = (id: number, text: string) =>
    until(async () => (await watch.link.call(ReadSession, { id })).text.includes(text), `"${text}" in session ${id}`);
  const reason = async (id: number) => (await watch.link.call(ExplainStatus, { id })).reason;
  const press = (id: number, text: string) => watch.link.call(SendText, { id, text, paste: false });

  test.concurrent.each(Object.keys(ASKING))(
    "%s works, is blocked, is done, and is interrupted",
    async (agent) => {
      const { id } = await watch.link.call(NewSession, { program: { kind: "shell" } });
      const source = reports ? "reported" : "the screen shows";
      // Enter is pressed as a key, so that each state comes from the agent alone.
      const ask = async (task: string) => {
        await watch.link.call(SendText, { id, text: task });
        await shows(id, task);
        await press(id, "\r");
      };
      await press(id, `${ASKING[agent]}\r`);
      await watch.reaches(id, { agent, state: "idle" }, START_MS);
      await shows(id, agent === "opencode" ? "ctrl+p" : "for shortcuts");

      await ask(`task-${agent}-ask`);
      const blocked = await watch.reaches(id, { state: "blocked" }, START_MS);
      await until(async () => (await reason(id)).includes(`${source} ${reports ? "blocked" : ""}`), "the source");
      if (reports && agent !== "codex") expect(watch.latest(id).message).toContain(`touch task-${agent}-ask`);
      expect(blocked.outcome).toBeNull();
      // A dialog may ignore a key that comes at once.
      await until(async () => {
        if (watch.latest(id).state !== "blocked") return true;
        await shows(id, "touch task");
        await press(id, "\r");
        return await watch.reaches(id, { state: "working" }, 2000).catch(() => false);
      }, "the approval");
      await shows(id, "Half-way");
      await watch.reaches(id, { state: "working" });
      held.getOrInsertComputed(`task-${agent}-ask`, () => Promise.withResolvers()).resolve();
      const { turns } = await watch.reaches(id, { state: "done", outcome: "finished" });
      expect(await reason(id)).toContain(source);
      expect(watch.states(id).slice(-3)).toEqual(["blocked", "working", "done"]);

      if (reports || agent !== "opencode") {
        const { id: name, transcript } = await until(() => watch.latest(id).conversation, "the conversation");
        if (agent === "opencode") expect(name).toStartWith("ses_");
        else expect(await inside(sandbox, instance, `cat '${transcript}'`)).toContain(name);
      }

      await ask(`task-${agent}-stop`);
      await shows(id, `Half-way through task-${agent}-stop`);
      await watch.reaches(id, { state: "working" });
      await press(id, "\x1b");
      if (agent === "opencode") await shows(id, "again").then(() => press(id, "\x1b"));
      await watch.reaches(id, { state: "idle", outcome: "interrupted", turns: turns + 1 });

      if (!reports) return;
      await watch.link.call(SendText, { id, text: `task-${agent}-fail`, enter: true });
      await watch.reaches(id, { state: "done", outcome: "failed" });
    },
    TEST_MS,
  );

  test.concurrent(
    "an agent that starts on a prompt is working until it has answered",
    async () => {
      const task = "task-claude-first";
      const { id } = await watch.link.call(NewSession, { program: { kind: "agent", agent: "claude", prompt: task } });
      await until(() => held.get(task), "the request", START_MS);
      await shows(id, "Half-way");
      held.get(task).resolve();
      await watch.reaches(id, { state: "done", outcome: "finished", turns: 1 });
      expect(watch.states(id)).toEqual(["unknown", "working", "done"]);
    },
    TEST_MS,
  );
});
