import assert from "node:assert/strict";
import { launchSandbox, loadDetached } from "../../test/support/instances.ts";
import type { TestTerminal } from "../../test/support/terminal.ts";
import { until } from "../../test/support/wait.ts";
import { residentMb } from "../bench/measure.ts";
import { assertNothingLeft, assertRestored, daemonPid, descriptors, processesIn } from "./leaks.ts";
import { rounds, type Trial } from "./trial.ts";

const ENDINGS = [
  "detach",
  "displace",
  "close",
  "SIGTERM",
  "SIGINT",
  "SIGKILL",
  "early SIGTERM",
  "early SIGKILL",
] as const;
const STATUS = { detach: 0, displace: 3, SIGTERM: 143, SIGINT: 130 };

/** One shell counts the rounds through every client, so a key that is lost or doubled, or a new shell, shows. */
export default async function attach(trial: Trial): Promise<string> {
  await using sandbox = await launchSandbox({ env: { JACKIN_PREFIX: "C-b" } });
  const instance = await loadDetached(sandbox);
  const daemon = await daemonPid(sandbox, instance);
  const open = (): TestTerminal =>
    sandbox.terminal(["jackin", "hardline", instance.id], {
      cols: 80 + trial.random(80),
      rows: 20 + trial.random(30),
      kitty: trial.random(2) === 0,
      env: { JACKIN_TRANSPORT: trial.pick(["socket", "exec"]) },
    });
  let count = 0;
  const attached = async (): Promise<TestTerminal> => {
    const terminal = open();
    await terminal.waitFor(instance.id);
    terminal.type("echo count-$((++count)).\r");
    await terminal.waitFor(`count-${++count}.`);
    return terminal;
  };
  await (await attached()).close();
  const idle = async () => ({ descriptors: descriptors(daemon), processes: await processesIn(sandbox, instance) });
  const before = { ...(await idle()), mb: residentMb([daemon]) };

  const played = await rounds(trial, ENDINGS, async (ending) => {
    if (ending === "early SIGTERM" || ending === "early SIGKILL") {
      await using starting = open();
      await Bun.sleep(trial.random(120));
      starting.child.kill(ending === "early SIGTERM" ? "SIGTERM" : "SIGKILL");
      if (ending === "early SIGTERM") await assertRestored(starting);
      return;
    }
    await using terminal = await attached();
    await using _next = ending === "displace" ? await attached() : undefined;
    if (ending === "detach") terminal.type("\x02d");
    else if (ending === "close") await terminal.close();
    else if (ending !== "displace") terminal.child.kill(ending);
    // A process that is killed outright can restore nothing, and a closed terminal needs nothing.
    if (ending !== "SIGKILL" && ending !== "close") await assertRestored(terminal, STATUS[ending]);
  });

  await (await attached()).close();
  let after = await idle();
  const isAsBefore = async (): Promise<boolean> => {
    after = await idle();
    return after.descriptors <= before.descriptors && after.processes.length <= before.processes.length;
  };
  await until(isAsBefore, () => `the daemon to be as before: ${Bun.inspect({ before, after })}`);
  const mb = residentMb([daemon]);
  assert.ok(mb < before.mb + 100, `The daemon grew from ${before.mb} to ${mb} MB.`);
  await assertNothingLeft(sandbox);
  return `${played}\ndaemon: ${before.descriptors} then ${after.descriptors} descriptors, ${Math.round(before.mb)} then ${Math.round(mb)} MB`;
}
