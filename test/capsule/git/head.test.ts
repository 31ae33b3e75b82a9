import { expect, test } from "bun:test";
import { HeadWatch } from "../../../src/capsule/git/head.ts";
import { ManualClock } from "../../support/manual-clock.ts";
import { Sandbox } from "../../support/sandbox.ts";
import { until } from "../../support/wait.ts";

const COMMIT = "git commit -q --allow-empty -m x";

test("the poll finds a new repository, a new commit, packed refs and a detached HEAD", async () => {
  await using sandbox = new Sandbox();
  const clock = new ManualClock();
  const watch = new HeadWatch(sandbox.project, clock);
  const poll = async (script, reached) => {
    const commit = await sandbox.sh(`${script}; git rev-parse HEAD`);
    await until(() => {
      clock.advance(1000);
      return reached(watch.current, commit);
    }, `the effect of ${script}`);
  };
  // As when a check falls in the middle of `git init`.
  await sandbox.sh("mkdir .git");
  await watch.check();
  expect(watch.current).toBeUndefined();
  await poll(`git init -q; ${COMMIT}`, (head) => head?.isDefault);
  await poll("git switch -qc a/b; git pack-refs --all", (head) => head.branch === "a/b");
  await poll(
    `git update-ref refs/heads/a/b $(git commit-tree -m y HEAD^{tree}); git pack-refs --all`,
    (head, commit) => head.commit === commit,
  );
  expect(watch.current.isDefault).toBe(false);
  await poll("git symbolic-ref refs/remotes/origin/HEAD refs/remotes/origin/a/b", (head) => head.isDefault);
  await poll("git switch -q --detach", (head) => head === undefined);
});

test("a switch in a linked worktree shows without the poll", async () => {
  await using sandbox = new Sandbox();
  await sandbox.sh(`git init -q; ${COMMIT}; git worktree add -q -b one ../linked; mkdir ../linked/sub`);
  const watch = new HeadWatch(`${sandbox.root}/linked/sub`, new ManualClock());
  await watch.check();
  expect(watch.current.branch).toBe("one");
  await sandbox.sh("git -C ../linked switch -qc two");
  await until(() => watch.current.branch === "two", "the new branch");
});
