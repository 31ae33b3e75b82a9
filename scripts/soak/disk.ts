import assert from "node:assert/strict";
import { docker, resourcesOf } from "../../test/support/engine.ts";
import { shellAnswers } from "../../test/support/instances.ts";
import { assertNothingLeft, assertPlain, assertRestored } from "./leaks.ts";
import { rounds, type Trial } from "./trial.ts";
import { projectSandbox, Witness } from "./witness.ts";

const KINDS = ["launch", "detach", "exit", "stop", "eject", "purge"] as const;

/** The disk that holds jackin's state has at most a few blocks left, at each turn in an instance's life. */
export default async function disk(trial: Trial): Promise<string> {
  await using sandbox = await projectSandbox();
  const folder = `${sandbox.home}/.jackin`;
  await sandbox.sh(`mkdir ${folder} && mount -t tmpfs -o size=2g tmpfs ${folder}`);
  sandbox.defer(() => sandbox.sh(`umount --lazy ${folder}`));
  const witness = await Witness.start(sandbox);
  const { id, container } = witness.instance;
  const resources = await resourcesOf(sandbox);

  const played = await rounds(trial, KINDS, async (kind) => {
    await using terminal = await witness.attach(trial.pick(["socket", "exec"]));
    const spareKb = trial.pick([0, 0, 4, 8]);
    await sandbox.sh(`mount -o remount,size=$(($(df --output=used -k ${folder} | tail -1) + 64))k ${folder}
      cat /dev/zero > ${folder}/fill || truncate -s -${spareKb}K ${folder}/fill`);
    await shellAnswers(terminal);
    if (kind === "launch") {
      const { code, stderr } = await sandbox.jackin(["load", "--shell", "--detach", "--fresh"]);
      assert.equal(code, 1);
      assert.match(stderr, /error: .*(free|space)/i);
      assertPlain(stderr);
    }
    if (kind === "exit") terminal.type("exit\r");
    else if (kind === "stop") await docker(["stop", container]);
    else if (kind === "eject") await sandbox.must(["jackin", "eject", id]);
    else if (kind === "purge") assert.equal((await sandbox.jackin(["eject", id, "--purge"])).code, 1);
    if (kind === "launch" || kind === "detach" || kind === "purge") terminal.child.kill("SIGTERM");
    await assertRestored(terminal);

    await sandbox.sh(`rm ${folder}/fill; mount -o remount,size=2g ${folder}`);
    if ((await sandbox.jackin(["hardline", "--shell", id])).code === 0) await witness.work();
    else await witness.recover();
    assert.deepEqual(await resourcesOf(sandbox), resources);
  });
  await assertNothingLeft(sandbox);
  return played;
}
