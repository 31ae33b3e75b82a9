import { afterAll, expect, test } from "bun:test";
import { cpSync, readFileSync, symlinkSync } from "node:fs";
import { ROOT } from "../../../scripts/lib/root.ts";
import { projectSandbox, Witness } from "../../../scripts/soak/witness.ts";
import { PROTOCOL } from "../../../src/shared/protocol/messages/hello.ts";
import { VERSION } from "../../../src/shared/version.ts";
import { docker } from "../../support/engine.ts";
import { json, launchSandbox, loadDetached, shellAnswers } from "../../support/instances.ts";

const sandbox = await projectSandbox();
afterAll(() => sandbox.dispose());
const witness = await Witness.start(sandbox);
const { id, container } = witness.instance;
const starts = () =>
  docker(["inspect", "--format={{.State.Status}} {{.State.StartedAt}}", container, `${container}-gw`]);
const started = await starts();

/** Compiles this tree as a later release, and gives the options that run it in place of this one. */
async function release(version: string, protocol: number) {
  const tree = `${sandbox.root}/${version}`;
  for (const part of ["src", "container", "scripts"]) cpSync(`${ROOT}/${part}`, `${tree}/${part}`, { recursive: true });
  symlinkSync(`${ROOT}/node_modules`, `${tree}/node_modules`);
  const edit = (path: string, from: string, to: string) =>
    sandbox.write(`${tree}/${path}`, readFileSync(`${ROOT}/${path}`, "utf8").replace(from, to));
  edit("package.json", `"version": "${VERSION}"`, `"version": "${version}"`);
  edit("src/shared/protocol/messages/hello.ts", `PROTOCOL = ${PROTOCOL}`, `PROTOCOL = ${protocol}`);
  await sandbox.must([process.execPath, "scripts/build.ts"], { cwd: tree });
  const options = { env: { PATH: `${tree}/dist:${sandbox.env.PATH}` }, cols: 300 };
  expect(await sandbox.must(["jackin", "--version"], options)).toContain(version);
  return options;
}

test("a newer jackin attaches to the same shell, over both transports, and restarts nothing", async () => {
  const newer = await release("98.0.0", PROTOCOL);
  const said = await shellAnswers(await witness.attach("socket"), id);
  for (const JACKIN_TRANSPORT of ["socket", "exec"]) {
    const env = { ...newer.env, JACKIN_TRANSPORT };
    await using terminal = sandbox.terminal(["jackin", "hardline", id], { env });
    await shellAnswers(terminal, id);
    expect(terminal.text()).toContain(said);
  }
  expect(await sandbox.must(["jackin", "read", id], newer)).toContain(said);
  expect(await starts()).toBe(started);
});

test("with another protocol it says what to do, no command ends the instance, and the advice works", async () => {
  const newer = await release("99.0.0", PROTOCOL + 1);
  const advice = `run \`jackin eject ${id}\` and \`jackin hardline ${id}\``;
  const attached = await witness.attach("socket");
  for (const JACKIN_TRANSPORT of ["socket", "exec"]) {
    const terminal = sandbox.terminal(["jackin", "hardline", id], {
      ...newer,
      env: { ...newer.env, JACKIN_TRANSPORT },
    });
    expect(await terminal.exited).toBe(1);
    expect(terminal.text()).toContain(advice);
    expect(terminal.text()).toContain(`version ${VERSION}`);
    expect(terminal.leftovers()).toEqual([]);
  }
  for (const args of [
    ["read", id],
    ["send", id, "x"],
    ["wait", id, "--timeout", "5"],
    ["hardline", id],
  ]) {
    expect(await sandbox.run(["jackin", ...args], newer)).toMatchObject({
      code: 1,
      stderr: expect.stringContaining(advice),
    });
  }
  expect((await json(sandbox, ["status"], newer)).workspaces[0].instances).toMatchObject([{ state: "running" }]);
  for (const args of [
    ["resume", id],
    ["prune", "instances"],
    ["prune", "cache"],
  ])
    await sandbox.must(["jackin", ...args], newer);
  expect((await json(sandbox, ["load", "--shell", "--isolate", "--detach"], newer)).instance_id).not.toBe(id);
  const said = await shellAnswers(attached, id);
  expect(await starts()).toBe(started);

  Object.assign(sandbox.env, newer.env);
  await sandbox.must(["jackin", "eject", id]);
  expect((await witness.attach("socket")).text()).toContain(said);
  await witness.work();
});

test("what a newer jackin stored outlives this one's launches and removals", async () => {
  await using older = await launchSandbox();
  const instance = await loadDetached(older);
  const store = (path: string) => older.write(`home/.jackin/v2/${path}`, '{"version":99}');
  await docker(["stop", instance.container]);
  const layout = store(`instances/${instance.id}/state/layout.json`);
  expect(await loadDetached(older)).toEqual(instance);
  await docker(["restart", instance.container]);

  const stored = [layout, store(`manifests/open/${instance.id}.json`), store("manifests/finished/00000000.json")];
  expect((await older.jackin(["status"])).stderr).toMatch(/A newer jackin wrote .* Upgrade jackin/);
  for (const args of [
    ["hardline", instance.id],
    ["eject", instance.id, "--purge", "--force"],
    ["prune", "instances", "--all"],
  ]) {
    const { code, stdout, stderr } = await older.jackin(args);
    expect([code, stdout + stderr]).toEqual([1, expect.stringContaining("A newer jackin wrote the instance manifest")]);
  }
  expect(stored.map((path) => readFileSync(path, "utf8"))).toEqual(stored.map(() => '{"version":99}'));
  expect(await docker(["inspect", "--format={{.State.Status}}", instance.container])).toBe("running");
});
