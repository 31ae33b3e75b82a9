import { shellAnswers } from "../../test/support/instances.ts";
import { assertNothingLeft, assertRestored } from "./leaks.ts";
import { rounds, type Trial } from "./trial.ts";
import { projectSandbox, Witness } from "./witness.ts";

/** The kernel kills the largest process, which among many small ones is the daemon. */
const HOGS = {
  "a command": "tail /dev/zero; echo status-$?",
  "the last tab": "exec tail /dev/zero",
  "many small processes": `for i in $(seq 100); do sh -c 'x=$(head -c 4M /dev/zero | tr "\\0" x); sleep 60; echo $x' & sleep 0.01; done`,
};

/** An attached instance reaches its memory limit. */
export default async function memory(trial: Trial): Promise<string> {
  await using sandbox = await projectSandbox('[docker.grants]\nmemory = "256M"\n');
  const witness = await Witness.start(sandbox);
  const played = await rounds(trial, Object.keys(HOGS) as (keyof typeof HOGS)[], async (hog) => {
    await using terminal = await witness.attach(trial.pick(["socket", "exec"]));
    terminal.type(`clear; ${HOGS[hog]}\r`);
    if (hog === "a command") {
      await terminal.waitFor("status-137");
      await shellAnswers(terminal);
      return await witness.work();
    }
    await assertRestored(terminal, 1, /ran out of memory at its limit of 256M/);
    await witness.recover();
  });
  await assertNothingLeft(sandbox);
  return played;
}
