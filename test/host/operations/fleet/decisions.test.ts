import { expect, test } from "bun:test";
import { eventsOf } from "../../../../src/host/operations/fleet/events.ts";
import { noticeCommand, noticeOf } from "../../../../src/host/operations/fleet/notifier.ts";
import { chooseSession } from "../../../../src/host/operations/fleet/reach.ts";
import { wasInterrupted } from "../../../../src/host/operations/fleet/resume.ts";
import { reached } from "../../../../src/host/operations/fleet/wait.ts";
import { Sandbox } from "../../../support/sandbox.ts";

const session = (state, more = {}) => ({ id: 1, label: "Claude", agent: "claude", since: 0, state, ...more });
const instance = { id: "k7p9m2xq", workspace: null, directory: "/code/shop", phase: "started" };
const member = (sessions, more = {}) => ({ instance, state: { kind: "running" }, link: {}, sessions, ...more });
const change = (before, after, ended?) => ({ id: instance.id, before, member: after, ended });

test.each([
  ["done", "finished", "done,blocked", "done"],
  ["idle", "finished", "done,blocked", "done"],
  ["idle", null, "done,blocked", undefined],
  ["done", "failed", "done,blocked", "failed"],
  ["idle", "interrupted", "done,blocked", "interrupted"],
  ["idle", "interrupted", "done,idle", "idle"],
  ["blocked", null, "done,blocked", "blocked"],
  ["blocked", null, "done", undefined],
  ["working", null, "done,blocked,idle", undefined],
  ["working", null, "working", "working"],
  ["done", "finished", "idle", "idle"],
  ["unknown", "finished", "done,idle", undefined],
])("%s after %s, awaited as %s, is %s", (state, outcome, until, result) => {
  expect(reached({ state, outcome }, until.split(","))).toBe(result);
});

const crash = { kind: "crash", code: 255 };

test.each([
  ["stopped by a crash", { kind: "stopped", ending: crash }, null, true],
  ["whose container was lost", { kind: "missing", ending: null }, null, true],
  ["ejected after a crash", { kind: "missing", ending: crash }, crash, false],
  ["ended cleanly", { kind: "stopped", ending: { kind: "clean" } }, null, false],
  ["running", { kind: "running" }, null, false],
])("resume --all and an instance %s", (_name, state, ending, resumed) => {
  expect(wasInterrupted({ instance: { ...instance, ending }, state })).toBe(resumed);
});

test("a script means the oldest agent, never a shell beside it", () => {
  const sessions = [session("idle", { id: 5 }), session("idle", { id: 1, agent: null }), session("idle", { id: 3 })];
  expect(chooseSession(sessions, undefined).id).toBe(3);
  expect(chooseSession(sessions, 1).id).toBe(1);
  expect(() => chooseSession(sessions, 2)).toThrow("no session 2");
});

test("events tell each change of state once", () => {
  const working = member([session("working")]);
  expect(eventsOf(change(undefined, working))).toMatchObject([
    { type: "instance", state: "running", previous: null },
    { type: "session", state: "working", previous: null },
  ]);
  expect(eventsOf(change(working, member([session("working", { unread: true })])))).toEqual([]);
  expect(eventsOf(change(working, member([]), { id: 1, code: 9 }))).toMatchObject([{ state: "gone", exit_code: 9 }]);
  expect(eventsOf(change(working, undefined))).toMatchObject([
    { type: "session", state: "gone", exit_code: null },
    { type: "instance", state: "gone", previous: "running" },
  ]);
});

test("only a new need is a notice", () => {
  const blocked = member([session("blocked", { message: "Allow?" })]);
  expect(noticeOf(change(member([session("working")]), blocked))).toEqual({
    title: "shop (k7p9m2xq)",
    body: "Claude: Needs you: Allow?",
  });
  expect(noticeOf(change(member([session("working")], { link: undefined }), blocked))).toBeDefined();
  expect(noticeOf(change(blocked, blocked))).toBeUndefined();
  expect(noticeOf(change(undefined, blocked))).toBeUndefined();
});

test("a notice's text is neither script, option nor markup", async () => {
  await using sandbox = new Sandbox();
  for (const tool of ["osascript", "notify-send"]) sandbox.write(`bin/${tool}`, "", 0o755);
  const notice = { title: "-e", body: '" & <a href="x">\\n' };
  const on = (platform) => noticeCommand({ platform, env: { PATH: sandbox.bin } }, notice).slice(-3);
  expect(on("darwin")).toEqual(["--", notice.title, notice.body]);
  expect(on("linux")).toEqual(["--", "-e", '" &amp; &lt;a href="x"&gt;\\\\n']);
});
