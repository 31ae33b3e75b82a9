import { afterAll, beforeAll, expect, test } from "bun:test";
import { existsSync, readFileSync, rmSync, symlinkSync } from "node:fs";
import { docker } from "../../support/engine.ts";
import { watchEvents } from "../../support/events.ts";
import { type Instance, json, launchSandbox, loadDetached, shellAnswers } from "../../support/instances.ts";
import type { Sandbox } from "../../support/sandbox.ts";
import { until } from "../../support/wait.ts";

let sandbox: Sandbox;
let one: Instance;
let other: Instance;

beforeAll(async () => {
  sandbox = await launchSandbox();
  sandbox.write("bin/notify-send", `#!/bin/sh\nprintf '%s\\n' "$@" >> ${sandbox.root}/notices\n`, 0o755);
  one = await loadDetached(sandbox);
  other = await loadDetached(sandbox);
}, 120_000);
afterAll(() => sandbox.dispose());

const jackin = (...args: string[]) => sandbox.jackin(args);
const say = (...args: string[]) => sandbox.must(["jackin", ...args]);

test.each(["socket", "exec"])("send, wait --match and read leave a client attached, over %s", async (transport) => {
  const env = { JACKIN_TRANSPORT: transport };
  const terminal = sandbox.terminal(["jackin", "hardline", one.id]);
  await shellAnswers(terminal, one.id);
  await sandbox.must(["jackin", "send", one.id, "-"], { env, stdin: `\ufeffecho ${transport}-$((6*7)); seq 300\r\n` });
  await terminal.waitFor("300");
  const matched = await json(sandbox, ["wait", one.id, "--match", `^${transport}-\\d+$`], { env });
  expect(matched).toMatchObject({ result: "matched", match: `${transport}-42`, session: 1 });
  expect(await sandbox.must(["jackin", "read", one.id], { env })).not.toContain(`${transport}-42`);
  expect((await json(sandbox, ["read", one.id, "--history"], { env })).text).toContain(`${transport}-42\n1\n2\n`);
  await shellAnswers(terminal, one.id);
  await terminal.close();
});

test("--no-enter runs nothing, and a wait for it times out", async () => {
  await say("send", one.id, "echo held-$((1+1))", "--no-enter");
  expect((await jackin("wait", one.id, "--match", "held-2", "--timeout", "0.3")).code).toBe(124);
  const waiting = jackin("wait", one.id, "--match", "held-2");
  await say("send", one.id, "");
  expect(await waiting).toMatchObject({ code: 0, stdout: "matched\n" });
});

test("exec passes on streams and status, in the workdir", async () => {
  const script = 'cat; pwd; echo "$0" >&2; exit 7';
  expect(await sandbox.jackin(["exec", one.id, "--", "sh", "-c", script, "$(a) --help"], { stdin: "in\n" })).toEqual({
    code: 7,
    stdout: `in\n${sandbox.project}\n`,
    stderr: "$(a) --help\n",
  });
  const collected = await jackin("exec", one.id, "--format", "json", "--", "nonesuch");
  expect(JSON.parse(collected.stdout)).toMatchObject({ exit_code: 127, stderr: expect.stringContaining("nonesuch") });
});

test.each([
  [["wait", "x", "--until", "finished"], 2, "--until cannot be"],
  [["wait", "x", "--match", "("], 2, "no regular expression"],
  [["wait", "x", "--timeout", "5m"], 2, "Give seconds"],
  [["read", "agent-smith"], 1, "2 instances match"],
  [["load", "--detach", "--prompt", " "], 2, "prompt is empty"],
])("%j is refused", async (args, code, words) => {
  expect(await jackin(...args)).toMatchObject({ code, stderr: expect.stringContaining(words) });
});

test("a blocked pane reaches wait, status, events and the desktop, past a frozen container", async () => {
  await docker(["kill", "--signal", "STOP", other.container]);
  const events = watchEvents(sandbox, ["--notify"]);
  await events.find({ type: "instance", instance_id: other.id, state: "running", previous: null });
  const report = (state: string) => say("send", one.id, `printf '\\033]7501;state=${state}\\033\\\\'; read`);
  await report("working");
  await events.find({ instance_id: one.id, session: 1, state: "working" });
  const waiting = jackin("wait", one.id);
  await say("send", one.id, "");
  await report("blocked");
  expect(await waiting).toMatchObject({ code: 3, stdout: "blocked\n" });
  await events.find({ instance_id: one.id, session: 1, state: "blocked" });
  await until(() => existsSync(`${sandbox.root}/notices`), "a notification");
  expect(readFileSync(`${sandbox.root}/notices`, "utf8")).toContain(`project (${one.id})`);

  const listed = await sandbox.jackin(["status", "--detail", "--format", "json", "--debug"], {
    env: { JACKIN_TRANSPORT: "exec" },
  });
  expect(listed.stderr).toContain("/containers/json");
  expect(listed.stderr).not.toContain("/exec");
  const { instances } = JSON.parse(listed.stdout).workspaces[0];
  expect(instances.find((each) => each.instance_id === one.id).sessions).toMatchObject([{ state: "blocked" }]);
  await docker(["kill", "--signal", "CONT", other.container]);
});

test("status follows no link in place of the status file", async () => {
  const state = (id: string) => `${sandbox.home}/.jackin/v2/instances/${id}/state/status.json`;
  await docker(["pause", other.container]);
  rmSync(state(other.id));
  symlinkSync(state(one.id), state(other.id));
  expect((await json(sandbox, ["status", other.id])).instances[0].sessions).toEqual([]);
  await docker(["unpause", other.container]);
});

test("an ejected instance is gone to wait and events, and only its name resumes it", async () => {
  const events = watchEvents(sandbox, [other.id]);
  await events.find({ type: "session", previous: null });
  const waiting = jackin("wait", other.id);
  await say("eject", other.id);
  expect(await waiting).toMatchObject({ code: 1, stdout: "gone\n" });
  await events.find({ type: "instance", state: "missing" });
  expect(events.seen.map((event) => event.instance_id)).not.toContain(one.id);
  expect((await jackin("exec", other.id, "--", "true")).stderr).toContain(`jackin resume ${other.id}`);
  expect(await json(sandbox, ["resume", "--all"])).toMatchObject({ resumed: [], failed: [] });
  expect(await say("resume", other.id)).toBe(`${other.id} ${other.container} resumed`);
  await until(() => events.seen.findLast(({ type }) => type === "instance").state === "running", "it to run again");
  expect(await say("resume", other.id)).toContain("was running");
});
