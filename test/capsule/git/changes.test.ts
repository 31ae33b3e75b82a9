import { expect, test } from "bun:test";
import { ChangesWatch, countChangedLines } from "../../../src/capsule/git/changes.ts";
import { ManualClock } from "../../support/manual-clock.ts";
import { Sandbox } from "../../support/sandbox.ts";

test("changed lines count a branch's commits, edits and untracked text, and leave the index alone", async () => {
  await using sandbox = new Sandbox();
  await expect(countChangedLines(sandbox.project)).rejects.toThrow();
  await sandbox.sh("git init -q; seq 5 > a; echo ignored > .gitignore; git add a");
  expect(await countChangedLines(sandbox.project)).toEqual({ added: 6, deleted: 0 });
  await sandbox.sh("git add -A; git commit -qm 1; touch -d 2001-01-01 .gitignore");
  expect(await countChangedLines(sandbox.project)).toEqual({ added: 0, deleted: 0 });
  await sandbox.sh(String.raw`git switch -qc fix; seq 2 > b; git add b; git commit -qm 2
    seq 4 > a; printf 'x\ny' > new; printf '\0\n' > binary; seq 9 > ignored; ln -s a link; mkfifo pipe`);
  const index = await sandbox.sh("cksum .git/index");
  expect(await countChangedLines(sandbox.project)).toEqual({ added: 4, deleted: 1 });
  expect(await sandbox.sh("cksum .git/index")).toBe(index);
});

test("it counts only for a watcher and after activity, and rests longer where counting is slow", async () => {
  const clock = new ManualClock();
  let [counts, cost] = [0, 0];
  const watch = new ChangesWatch(async () => {
    await Promise.resolve();
    clock.advance(cost);
    return { added: ++counts, deleted: 0 };
  }, clock);
  const countsAfter = async (ms: number) => {
    clock.advance(ms);
    await new Promise(setImmediate);
    return counts;
  };
  watch.touch();
  expect(await countsAfter(60_000)).toBe(0);
  const heard = [];
  const stop = watch.watch(({ added }) => heard.push(added));
  expect([await countsAfter(0), await countsAfter(60_000)]).toEqual([1, 1]);
  cost = 500;
  for (let read = 0; read < 100; read++) watch.touch();
  expect(await countsAfter(1000)).toBe(2);
  watch.touch();
  expect([await countsAfter(9999), await countsAfter(1)]).toEqual([2, 3]);
  stop();
  watch.touch();
  expect(await countsAfter(60_000)).toBe(3);
  expect(heard).toEqual([1, 2, 3]);
});
