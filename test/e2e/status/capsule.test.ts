import { expect, test } from "bun:test";
import { existsSync } from "node:fs";
import { startCapsule } from "../../support/capsule.ts";
import { watchStatus } from "../../support/status.ts";
import { until } from "../../support/wait.ts";

const report = (state: string): string => `printf '\\033]7501;state=${state}\\007'`;

test("INV-D12: a report applies to the session that it names, and one for an unknown session is acknowledged", async () => {
  await using capsule = await startCapsule();
  const second = await capsule.open("exec cat");
  const send = (id: number, args: string[], stdin?: string) =>
    capsule.sandbox.capsule(["report-event", ...args], { env: { JACKIN_SESSION_ID: String(id) }, stdin });
  const states = async () => JSON.parse(await capsule.run("status", "--format", "json")).sessions.map((s) => s.state);
  const silent = { code: 0, stdout: "", stderr: "" };

  const payload = '{"session_id":"abc-1","transcript_path":"/t.jsonl","message":"May \\u001b[2JI?"}';
  expect(await send(second, ["--event", "permission-requested", "--payload-stdin"], payload)).toEqual(silent);
  expect(await states()).toEqual(["unknown", "blocked"]);
  expect(JSON.parse(await capsule.run("snapshot")).tabs[1].panes[0].state).toBe("blocked");
  expect(JSON.parse(await capsule.run("status", "explain", String(second)))).toMatchObject({
    session_id: second,
    effective_state: "blocked",
    message: "May [2JI?",
    report: { state: "blocked", via: "hook" },
    conversation: { id: "abc-1", transcript: "/t.jsonl" },
  });

  expect(await send(99, ["--event", "working"])).toEqual(silent);
  expect(await send(second, ["--event", "Stop", "--payload-stdin"], "not JSON")).toEqual(silent);
  expect(await send(second, ["--event", "dnoe"])).toMatchObject({
    code: 0,
    stderr: expect.stringContaining("Use one of"),
  });
  expect(await states()).toEqual(["unknown", "done"]);
  expect(await capsule.run("status", "explain", "2", "--format", "human")).toContain(
    "is done: a hook or plugin reported",
  );
  expect((await capsule.sandbox.capsule(["status", "explain", "9"])).stderr).toContain("There is no session 9");

  capsule.daemon.kill("SIGTERM");
  await capsule.daemon.exited;
  expect(await send(1, ["--event", "done"])).toMatchObject({ code: 0, stderr: expect.stringContaining("Nothing was") });
  expect(await send(1, ["--evnt", "done"])).toMatchObject({ code: 2, stderr: expect.stringContaining("--event") });
});

test("INV-D10: states keep up with reports and with the screen while panes flood", async () => {
  await using capsule = await startCapsule(["yes"]);
  using watch = await watchStatus(`${capsule.folder}/jackin.sock`);
  const terminal = capsule.attach();
  await capsule.open("exec yes hidden");
  const reporting = await capsule.open(`${report("working")}; read; ${report("blocked")}; exec yes reporting`);
  capsule.sandbox.write(
    "bin/codex",
    "#!/bin/sh\nprintf '›\\n  esc to interrupt'; read _; printf '\\033c›\\n'; read _\n",
    0o755,
  );
  const drawing = await capsule.open("timeout --foreground 60 codex; true");
  for (const [id, state] of [
    [reporting, "blocked"],
    [drawing, "done"],
  ]) {
    await watch.reaches(id, { state: "working" });
    await capsule.run("session", "send", String(id), "go");
    await watch.reaches(id, { state });
  }
  expect(watch.latest(drawing).agent).toBe("codex");
  expect(await terminal.waitFor(/●.*○/)).toContain("y\ny");
});

test("a hidden pane that needs the operator reaches the desktop, and one action goes there", async () => {
  await using capsule = await startCapsule();
  const terminal = capsule.attach();
  await terminal.waitFor("ready$");
  await capsule.open(`echo asking; ${report(`blocked:msg=${btoa("Deploy?\x1b]52;c;aGk=\x07")}`)}; exec cat`);
  await until(() => terminal.output.includes("project · bash: Needs you: Deploy?]52;c;aGk=\x07"), "the notification");
  await terminal.close();

  await capsule.open("echo rang; printf '\\a'; touch rang; exec cat");
  await until(() => existsSync(`${capsule.sandbox.project}/rang`), "the bell");
  const again = capsule.attach();
  await again.waitFor(/●.*!/);
  for (const text of ["asking", "rang"]) {
    again.type("\x1c");
    await again.waitFor("Next pane that needs you");
    again.type("\x1ba");
    await again.waitFor(text);
  }
  expect(again.lines()[0]).not.toContain("!");
});

test("an agent started by hand is recognised while it runs, and killing it ends its turn", async () => {
  await using capsule = await startCapsule();
  using watch = await watchStatus(`${capsule.folder}/jackin.sock`);
  capsule.sandbox.write("bin/claude", `#!/bin/sh\n${report("working")}; read _\n`, 0o755);
  await capsule.run("session", "send", "1", "claude");
  await watch.reaches(1, { agent: "claude", state: "working" });
  const label = async () => JSON.parse(await capsule.run("snapshot")).tabs[0].label;
  expect(await label()).toBe("Claude");
  const { foreground } = JSON.parse(await capsule.run("status", "explain", "1"));
  process.kill(foreground.pid, "SIGKILL");
  await watch.reaches(1, { agent: null, state: "unknown", outcome: "interrupted" });
  expect(await label()).toBe("bash");
  await capsule.run("session", "send", "1", "jackin-capsule report-event --event done");
  await watch.reaches(1, { agent: null, state: "done" });
  expect(watch.states(1)).toEqual(["unknown", "working", "unknown", "done"]);
});
