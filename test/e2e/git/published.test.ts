import { expect, test } from "bun:test";
import { launchSandbox, loadDetached } from "../../support/instances.ts";
import { until } from "../../support/wait.ts";

test("over the exec transport, the status of one instance has its branch and starts no exec", async () => {
  await using sandbox = await launchSandbox({ env: { JACKIN_TRANSPORT: "exec" } });
  await sandbox.sh("git init -q -b fix");
  const { id } = await loadDetached(sandbox);
  const { stderr } = await until(async () => {
    const outcome = await sandbox.jackin(["status", sandbox.project, id, "--debug", "--format", "json"]);
    return JSON.parse(outcome.stdout).instances[0].branch === "fix" && outcome;
  }, "the branch");
  expect(stderr).toContain("/containers/");
  expect(stderr).not.toContain("/exec");
});
