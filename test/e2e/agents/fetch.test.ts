import { expect, test } from "bun:test";
import { CachedAgent } from "../../../src/host/agents/layout.ts";
import { resolvePaths } from "../../../src/host/system/paths.ts";
import { launchSandbox } from "../../support/instances.ts";
import { MockRegistry } from "../../support/mock-registry.ts";
import { until } from "../../support/wait.ts";

test("a running instance fetches a missing agent, and a launch never waits for its update", async () => {
  await using sandbox = await launchSandbox({ env: { AMP_API_KEY: "made-up-amp-key" } });
  await using registry = new MockRegistry();
  sandbox.write("home/.npmrc", `registry=${registry.url}\n`);
  const publish = (version: string) =>
    registry.publishAgent("amp", version, `echo "amp ${version} has $AMP_API_KEY"; touch "$0" 2>&1; exec cat`);
  const newTab = () => sandbox.terminal(["jackin", "hardline", "--new", "--agent", "amp"]);
  publish("1.0.0");

  await sandbox.must(["jackin", "load", "--shell", "--detach"]);
  expect(registry.requests).toEqual([]);
  const first = newTab();
  await first.waitFor("amp 1.0.0 has made-up-amp-key");
  await first.waitFor(/Read-only\s*file/);

  publish("2.0.0");
  const cached = new CachedAgent(resolvePaths(sandbox.env), "amp", process.arch);
  cached.write({ ...cached.read(), checkedAt: 0 });
  const slow = Promise.withResolvers<undefined>();
  registry.intercept = () => slow.promise;
  await newTab().waitFor("amp 1.0.0");
  slow.resolve(undefined);
  await until(() => cached.read().release === "2.0.0", "the update in the background");
  await newTab().waitFor("amp 2.0.0");
  expect(cached.isComplete(`${cached.folder}/1.0.0`)).toBe(true);
});
