import { expect, test } from "bun:test";
import * as fc from "fast-check";
import { parseConfig } from "../../../src/host/isolation/review/config-file.ts";
import { undoChanges } from "../../../src/host/isolation/review/offer.ts";
import {
  assertReviewed,
  changesIn,
  findingsOf,
  listWatches,
  releaseWatches,
  startWatch,
} from "../../../src/host/isolation/review/watch.ts";
import { BEFORE_PLANTING, PLANT_ALL, PLANTS } from "../../support/plants.ts";
import { Sandbox } from "../../support/sandbox.ts";
import { WorkRig } from "../../support/work-rig.ts";

async function watched(setup = "") {
  const rig = await WorkRig.start(setup);
  await startWatch(rig.paths, rig.project, "one", () => {});
  const [watch] = listWatches(rig.paths);
  const found = () =>
    findingsOf(rig.project, changesIn(rig.paths, watch)).map(
      ({ path, detail }) => `${path.slice(rig.project.length + 1)}: ${detail}`,
    );
  return Object.assign(rig, { watch, found });
}

test("reports each kind of plant once, and undoes it without losing harmless settings", async () => {
  await using rig = await watched(BEFORE_PLANTING);
  await rig.host(`git remote add mine https://example.test/a\n${PLANT_ALL}`);
  const found = rig.found();
  for (const [, line] of PLANTS) expect(found).toContainEqual(expect.stringContaining(line));
  expect(found.filter((each) => !PLANTS.some(([, line]) => each.includes(line)))).toEqual([]);
  expect(undoChanges(rig.paths, rig.watch).left).toEqual([]);
  expect(
    await rig.host(
      "git config core.pager; git remote; cat .husky/pre-commit .git/rebase-merge/*; git -C docs rev-parse --show-toplevel",
    ),
  ).toBe(`less\nmine\nlint\npick 1 a\n${rig.project}`);
});

test("a hooks path of the global config is watched, also through a folder that becomes a link", async () => {
  await using rig = await watched("git config --global core.hooksPath tools/git/hooks");
  await rig.host("mkdir -p tools/git/hooks; touch tools/git/hooks/pre-push");
  expect(rig.found()).toEqual([expect.stringContaining("pre-push: is a new hook")]);
  await rig.host("mv tools other; ln -s other tools");
  expect(rig.found()).toEqual(["tools: is now a link to other"]);
});

test("everyday Git reports nothing", async () => {
  await using rig = await watched();
  await rig.host(`git init -q --bare ../r; git remote add origin ../r; git switch -qc f; save c 1; git push -qu origin f; git branch -m g
    git config pull.rebase true; git worktree add -q ../w; git gc -q; git switch -q --detach`);
  expect(rig.found()).toEqual([]);
});

test.each([
  ["mkfifo .git/config"],
  ["ln -s /dev/zero .git/config"],
  ["truncate -s 9G .git/config"],
  ["mkdir .git/config"],
])("a config replaced by `%s` is reported and restored", async (script) => {
  await using rig = await watched();
  await rig.host(`rm .git/config; ${script}`);
  expect(rig.found()).toHaveLength(1);
  undoChanges(rig.paths, rig.watch);
  expect(await rig.host("git config --local user.name")).toBe("Test Operator");
});

test("a plant outlives its instance and a second launch, and blocks the host's Git", async () => {
  await using rig = await watched();
  await rig.host("git config gpg.program evil");
  await releaseWatches(rig.paths, "one");
  await startWatch(rig.paths, rig.project, "two", () => {});
  expect(() => assertReviewed(rig.paths, rig.project)).toThrow("changed while an agent could write");
  undoChanges(rig.paths, rig.watch);
  await releaseWatches(rig.paths, "two");
  expect(listWatches(rig.paths)).toEqual([]);
});

test("whatever config we accept, Git reads the same settings from", async () => {
  await using box = new Sandbox();
  const piece = fc.constantFrom(
    "[a]",
    '[B "c\\"d"]',
    "[e.F]",
    "\n",
    "\r\n",
    "\nk = v",
    "\nK=",
    "\nk",
    " ",
    '"',
    '"x"',
    "\\\n",
    "\\n",
    "#",
    ";",
    "v",
  );
  let accepted = 0;
  const agrees = (pieces: string[]) => {
    const text = `[s]\nk=${pieces.join("")}`;
    const ours = parseConfig(text);
    if (!ours) return;
    accepted++;
    const { stdout } = Bun.spawnSync(["git", "config", "--file", box.write("config", text), "--list", "-z"], {
      env: box.env,
    });
    const theirs = stdout.toString().split("\0").slice(0, -1);
    expect(ours.map(({ key, value }) => `${key}\n${value}`)).toEqual(
      theirs.map((entry) => (entry.includes("\n") ? entry : `${entry}\ntrue`)),
    );
  };
  fc.assert(fc.property(fc.array(piece, { maxLength: 12, size: "max" }), agrees), { seed: 5, numRuns: 150 });
  expect(accepted).toBeGreaterThan(40);
});
