import { expect, test } from "bun:test";
import * as fc from "fast-check";
import { describeEnding, endingOf, preventEnding } from "../../../src/host/instances/ending.ts";
import { containerName, idInName, newInstanceId } from "../../../src/host/instances/names.ts";
import { instancesAt, parseSelector } from "../../../src/host/instances/selector.ts";
import { InstanceStore } from "../../../src/host/instances/store.ts";
import { resolvePaths } from "../../../src/host/system/paths.ts";
import { manifest } from "../../support/manifests.ts";
import { Sandbox } from "../../support/sandbox.ts";

test("container names follow the documented form", () => {
  expect(containerName("k7p9m2xq", "agent-smith", null)).toBe("jk-k7p9m2xq-agentsmith");
  expect(containerName("spamcw91", "acme/the-architect", "Jack in")).toBe("jk-spamcw91-jackin-thearchitect");
  expect(containerName("k7p9m2xq", "agent-smith", "商店")).toBe("jk-k7p9m2xq-agentsmith");
});

test("any role and workspace give a host name that leaves room for the sidecar's", () => {
  const part = fc.oneof(fc.string({ unit: "binary" }), fc.stringMatching(/^[a-z]{15,90}$/));
  const property = fc.property(part, fc.option(part), (role, workspace) => {
    const id = newInstanceId();
    const name = containerName(id, role, workspace);
    expect(name).toMatch(/^jk(-[a-z0-9]+){1,3}$/);
    expect(name.length).toBeLessThanOrEqual(58);
    expect(idInName(name)).toBe(id);
  });
  fc.assert(property, { seed: 1 });
});

test("selectors ignore letter case and stray spaces, and refuse paths", () => {
  expect(parseSelector(" K7P9M2XQ\r")).toEqual({ kind: "name", text: "k7p9m2xq", id: "k7p9m2xq" });
  expect(parseSelector("jk-k7p9m2xq-agentsmith")).toMatchObject({ kind: "container", id: "k7p9m2xq" });
  expect(parseSelector("Chainargos/backend-engineer")).toMatchObject({ kind: "name", id: undefined });
  expect(() => parseSelector("../../etc")).toThrow("is not a selector");
});

test("a directory finds the innermost project around it, and its workspace's instances", () => {
  const outer = manifest({ id: "00000001", directory: "/code" });
  const inner = manifest({ id: "00000002", directory: "/code/shop" });
  const saved = manifest({ id: "00000003", directory: "/srv/api", workspace: "api" });
  const all = [outer, inner, saved];
  expect(instancesAt(all, "/code/shop/src", [])).toEqual([inner]);
  expect(instancesAt(all, "/code/shopping", [])).toEqual([outer]);
  expect(instancesAt(all, "/srv/docs", ["api"])).toEqual([saved]);
  expect(instancesAt(all, "/", [])).toEqual([]);
});

test.each([
  [0, true, "ended normally"],
  [1, true, "crashed with status 1"],
  [143, true, "was stopped by SIGTERM"],
  [137, false, "was stopped by SIGKILL"],
  [137, true, "ran out of memory at its limit of 4G"],
  [255, false, "was cut off when its engine stopped"],
])("exit %d with the engine's memory flag %p: it %s", (code, oomKilled, words) => {
  expect(describeEnding(endingOf({ code, oomKilled, memoryBytes: 4 * 2 ** 30 }))).toBe(words);
});

test("running out of memory comes with the setting that raises the limit", () => {
  expect(preventEnding({ kind: "out-of-memory", limitBytes: 256 * 2 ** 20 })).toContain('memory = "512M"');
});

test("a listing reads no finished manifest, and a damaged or newer one hides no other", async () => {
  await using sandbox = new Sandbox();
  const store = new InstanceStore(resolvePaths(sandbox.env));
  store.save(manifest({ id: "00000001" }));
  store.save(manifest({ id: "00000002", phase: "finished" }));
  sandbox.write("home/.jackin/v2/manifests/finished/00000003.json", "{");
  sandbox.write("home/.jackin/v2/manifests/open/00000004.json", "{");
  sandbox.write("home/.jackin/v2/manifests/open/00000005.json", '{"version":99}');

  const { instances, unreadable } = store.list();
  expect(instances.map(({ id }) => id)).toEqual(["00000001"]);
  expect(unreadable.map(({ id, error }) => `${id} ${error.code}`).sort()).toEqual([
    "00000004 damaged-file",
    "00000005 newer-format",
  ]);
  expect(store.get("00000002")?.phase).toBe("finished");
  store.forget("00000002");
  expect(store.has("00000002")).toBe(false);
});

test("a claimed instance is locked until its holder lets go", async () => {
  await using sandbox = new Sandbox();
  const store = new InstanceStore(resolvePaths(sandbox.env));
  const { id, lock } = store.claim();
  expect(store.tryLock(id)).toBeUndefined();
  lock.release();
  using again = store.tryLock(id);
  expect(again).toBeDefined();
});
