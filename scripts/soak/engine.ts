import assert from "node:assert/strict";
import { ownEngine, resourcesOf } from "../../test/support/engine.ts";
import { assertNothingLeft, assertPlain, assertRestored } from "./leaks.ts";
import { rounds, type Trial } from "./trial.ts";
import { projectSandbox, Witness } from "./witness.ts";

const KINDS = ["SIGTERM socket", "SIGKILL exec", "SIGTERM exec", "SIGKILL socket"] as const;

/** An engine of its own is stopped or killed under an attached instance and a launch that is under way. */
export default async function restarts(trial: Trial): Promise<string> {
  await using engine = await ownEngine();
  await using sandbox = await projectSandbox("", engine);
  const witness = await Witness.start(sandbox);
  const resources = await resourcesOf(sandbox);
  const played = await rounds(trial, KINDS, async (kind) => {
    const [signal, transport] = kind.split(" ") as ["SIGTERM" | "SIGKILL", string];
    await using terminal = await witness.attach(transport);
    const launch = sandbox.jackin(["load", "--shell", "--detach", "--fresh"]);
    await Bun.sleep(trial.random(800));
    await engine.restart(signal);
    await assertRestored(terminal, 1, /error: /);
    assertPlain((await launch).stderr);
    await witness.recover();
    for (const id of (await sandbox.must(["jackin", "status"])).match(/(?<=^\s*)[0-9a-z]{8}\b/gm) ?? []) {
      if (id !== witness.instance.id) await sandbox.must(["jackin", "eject", id, "--purge"]);
    }
    await sandbox.must(["jackin", "prune", "instances"]);
    assert.deepEqual(await resourcesOf(sandbox), resources);
  });
  await assertNothingLeft(sandbox);
  return played;
}
