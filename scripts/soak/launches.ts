import assert from "node:assert/strict";
import { resourcesOf } from "../../test/support/engine.ts";
import { inside, json, loadDetached } from "../../test/support/instances.ts";
import type { Sandbox } from "../../test/support/sandbox.ts";
import { until } from "../../test/support/wait.ts";
import { assertNothingLeft } from "./leaks.ts";
import { rounds, type Trial } from "./trial.ts";
import { projectSandbox } from "./witness.ts";

const LOAD = ["jackin", "--debug", "load", "--shell", "--detach", "--fresh"];
const KINDS = ["SIGKILL", "SIGKILL --isolate", "SIGINT --isolate", "SIGTERM"] as const;
const REPOSITORY_STATE = "git status --porcelain; git for-each-ref; git worktree list; git fsck 2>&1; cat .git/config";

interface Listed {
  instance_id: string;
  container_base: string;
  state: string;
}

/** Each line of a launch's debug output is a step. Gives how many there were. */
async function launchUntil(sandbox: Sandbox, flags: string[], step: number, signal?: string): Promise<number> {
  const child = sandbox.spawn([...LOAD, ...flags]);
  let lines = 0;
  for await (const chunk of child.stderr) {
    const before = lines;
    lines += chunk.filter((byte) => byte === 10).length;
    if (before < step && lines >= step) child.kill(signal as NodeJS.Signals);
  }
  await child.exited;
  return lines;
}

/** The instances, once the next command has undone or adopted what was killed. */
function survivors(sandbox: Sandbox): Promise<Listed[]> {
  let listed: Listed[] = [];
  const areSettled = async (): Promise<Listed[] | false> => {
    listed = (await json(sandbox, ["status"])).workspaces.flatMap((group: { instances: Listed[] }) => group.instances);
    return listed.every(({ state }) => state === "running") && listed;
  };
  // The engine may still be carrying out a request of the launch.
  return until(areSettled, () => `only running instances among ${Bun.inspect(listed)}`);
}

/** Launches with a key, and so with a gateway, end at a random step beside an instance that holds unsaved work. */
export default async function launches(trial: Trial): Promise<string> {
  await using sandbox = await projectSandbox();
  const repository = await sandbox.sh(REPOSITORY_STATE);
  const bystander = await loadDetached(sandbox, ["--shell", "--isolate"]);
  await inside(sandbox, bystander, "echo unsaved > work");
  const resources = await resourcesOf(sandbox);
  assert.equal(resources.containers.length, 2, "The instance has no gateway.");

  let adopted = 0;
  const clear = async (): Promise<void> => {
    for (const { instance_id: id, container_base: container } of await survivors(sandbox)) {
      if (id === bystander.id) continue;
      adopted++;
      assert.equal(await inside(sandbox, { id, container }, "cat b"), "b");
      assert.ok(
        (await resourcesOf(sandbox)).containers.filter((name) => name.includes(id)).length === 2,
        "No gateway.",
      );
      await sandbox.must(["jackin", "eject", id, "--purge"]);
    }
  };
  const steps = await launchUntil(sandbox, ["--isolate"], Number.POSITIVE_INFINITY);
  await clear();
  adopted = 0;

  const played = await rounds(trial, KINDS, async (kind) => {
    const [signal, ...flags] = kind.split(" ");
    await launchUntil(sandbox, flags, 1 + trial.random(steps), signal);
    await clear();
    // A request that the engine finished after the undoing is an orphan, which the next prune or load sweeps.
    let found = resources;
    const isSwept = async (): Promise<boolean> => {
      found = await resourcesOf(sandbox);
      if (Bun.deepEquals(found, resources)) return true;
      await sandbox.must(["jackin", "prune", "instances"]);
      return false;
    };
    await until(isSwept, () => `only the bystander's resources among ${Bun.inspect(found)}`);
  });
  assert.equal(await inside(sandbox, bystander, "cat work; rm work"), "unsaved");
  await assertNothingLeft(sandbox);
  assert.equal(await sandbox.sh(REPOSITORY_STATE), repository);
  return `${played}\nat one of ${steps} steps each; ${adopted} had started, and worked`;
}
