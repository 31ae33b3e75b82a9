import { expect, test } from "bun:test";
import { existsSync } from "node:fs";
import { BASE_IMAGE, docker, ownEngine } from "../../support/engine.ts";
import { endWhileDetached, inside, json, launchSandbox, leftBehind, loadDetached } from "../../support/instances.ts";
import type { Sandbox } from "../../support/sandbox.ts";
import { KEY } from "../../support/terminal.ts";

/** Sends `signal` to a command as soon as its debug output shows `mark`. */
async function interrupt(sandbox: Sandbox, args: string[], mark: RegExp, signal: NodeJS.Signals): Promise<number> {
  const child = sandbox.spawn(["jackin", "--debug", ...args]);
  let seen = "";
  for await (const chunk of child.stderr) {
    const before = mark.test(seen);
    seen += Buffer.from(chunk).toString();
    if (!before && mark.test(seen)) child.kill(signal);
  }
  expect(seen).toMatch(mark);
  return child.exited;
}

const LOAD = ["load", "--shell", "--detach", "--fresh"];

test("Ctrl+C leaves nothing behind, in a build or between steps", async () => {
  await using sandbox = await launchSandbox();
  sandbox.write("role/jackin.role.toml", 'dockerfile = "Dockerfile"\n[claude]\n');
  sandbox.write("role/Dockerfile", "FROM projectjackin/construct:trixie\nRUN echo building-$((6*7)) && sleep 60\n");
  const terminal = sandbox.terminal(["jackin", "load", "../role", ".", "--shell"]);
  await terminal.waitFor("building-42");
  terminal.type(KEY.ctrlC);
  expect(await terminal.exited).toBe(130);
  expect(terminal.leftovers()).toEqual([]);
  expect(await interrupt(sandbox, LOAD, /stage: network/, "SIGINT")).toBe(130);
  expect(await leftBehind(sandbox)).toEqual([]);
});

test("a cleanup that is killed at any step is completed by the next, and conversations stay", async () => {
  await using sandbox = await launchSandbox();
  const instance = await loadDetached(sandbox);
  await inside(sandbox, instance, "echo hello > /jackin/history/talk");
  await endWhileDetached(sandbox, instance);
  // Nothing can start without its mount, so these launches only clean up.
  const cleaning = [...LOAD, "--mount", "./nowhere"];
  await interrupt(sandbox, cleaning, /GET \S*\/volumes/, "SIGKILL");
  expect((await sandbox.jackin(["hardline", instance.id])).stderr).toContain("ended normally");
  await interrupt(sandbox, cleaning, /DELETE|nowhere does not exist/, "SIGKILL");
  await sandbox.jackin(cleaning);
  expect(await leftBehind(sandbox)).toEqual([]);
  expect(await sandbox.sh("cat ~/.jackin/v2/projects/*/history/talk")).toBe("hello");
});

test("with the engine down --inspect still reports, after its restart load recovers, and prune empties it", async () => {
  await using engine = await ownEngine();
  await using sandbox = await launchSandbox({}, engine);
  const instance = await loadDetached(sandbox);
  await using other = await launchSandbox();
  const elsewhere = await sandbox.jackin(["hardline", "--shell"], {
    env: { DOCKER_HOST: other.env.DOCKER_HOST, JACKIN_TRANSPORT: "exec" },
  });
  expect(elsewhere.stderr).toContain(`DOCKER_HOST=${engine.host}`);

  await engine.stop();
  expect(await json(sandbox, ["hardline", "--inspect"])).toMatchObject({
    instance_id: instance.id,
    state: "unavailable",
  });
  expect((await sandbox.jackin(["purge", instance.id])).code).toBe(1);
  await engine.restart();
  expect((await sandbox.jackin(["hardline"])).stderr).toContain("to recover it");
  expect(await loadDetached(sandbox)).toEqual(instance);

  // Images are shared by all who use an engine, so they are pruned only on this one.
  const images = () => docker(["images", "--format", "{{.Repository}}:{{.Tag}}"], engine.host);
  expect((await sandbox.jackin(["prune", "system"])).code).toBe(1);
  await sandbox.must(["jackin", "prune", "system", "--yes"]);
  expect(await inside(sandbox, instance, "echo up")).toBe("up");
  const config = sandbox.write("home/.config/jackin/config.toml", "");
  for (const tag of [`jackin-base:${"0".repeat(20)}`, "mine:1"]) await docker(["tag", BASE_IMAGE, tag], engine.host);
  await docker(
    ["commit", "--change=LABEL dev.jackin.image=gateway", instance.container, `jackin-gateway:${"0".repeat(20)}`],
    engine.host,
  );
  await sandbox.must(["jackin", "prune", "system", "--yes", "--all"]);
  const left = (await images()).split("\n");
  expect(left).toEqual(expect.arrayContaining([BASE_IMAGE, "mine:1"]));
  expect(left.filter((tag) => /^jackin-(derived|gateway|base:0{20})/.test(tag))).toEqual([]);
  expect([existsSync(`${sandbox.home}/.jackin/v2`), existsSync(config)]).toEqual([false, true]);
});

test("twenty launches at once get twenty instances, and only one of them the dead one", async () => {
  await using sandbox = await launchSandbox();
  const dead = await loadDetached(sandbox);
  await docker(["kill", dead.container]);
  const ids = (await Promise.all(Array.from({ length: 20 }, () => loadDetached(sandbox)))).map(({ id }) => id);
  expect(new Set(ids).size).toBe(20);
  expect(ids).toContain(dead.id);
  await sandbox.must(["jackin", "eject", "agent-smith", "--all", "--purge"]);
  expect(await leftBehind(sandbox)).toEqual([]);
  expect(existsSync(`${sandbox.home}/.jackin/v2/locks/instances/${dead.id}`)).toBe(false);
});
