import { expect, test } from "bun:test";
import { existsSync, readdirSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { expiredDiscards } from "../../../src/host/isolation/discarded.ts";
import { finalizeWork, purgeWork } from "../../../src/host/isolation/finalize.ts";
import { readCheckouts } from "../../../src/host/isolation/records.ts";
import { fetchScratch } from "../../../src/host/isolation/scratch.ts";
import { workPath } from "../../../src/host/isolation/site.ts";
import { ADD_SUBMODULE, WorkRig } from "../../support/work-rig.ts";

const SCRATCH = "jackin/scratch/jk-k7p9m2xq-test";
const commandsIn = (messages: string[]) =>
  messages
    .join("\n")
    .match(/^ {2}git .*/gm)
    .join("\n");
const shelved = (rig: WorkRig) =>
  readdirSync(`${rig.paths.root}/discarded`).map((name) => `${rig.paths.root}/discarded/${name}`);

test("the printed commands bring every kind of discarded work back, for 30 days", async () => {
  await using rig = await WorkRig.isolated(ADD_SUBMODULE);
  await rig.agent(`git switch -qc side; save c side; git switch -q main; echo stashed > s; git stash -qu
    echo staged > b; git add b; echo edited > b; echo new > n; echo inner > lib/code`);
  await expect(purgeWork(rig.site, { force: false })).rejects.toMatchObject({
    code: "unsaved-work",
    detail: expect.stringContaining("branch side"),
  });
  const { folder } = rig;
  await rig.host(commandsIn(await purgeWork(rig.site, { force: true })));
  expect(existsSync(folder)).toBe(false);
  expect(
    await rig.host(`for f in side:c jackin-stash-0^3:s jackin-staged:b jackin-uncommitted:b jackin-uncommitted:n; do git show recovered/k7p9m2xq/$f; done
      cd lib; git show "$(git branch --list '*uncommitted' --format='%(refname)'):code"`),
  ).toBe("side\nstashed\nstaged\nedited\nnew\ninner");
  expect(await rig.host(`git clone -q ${shelved(rig)[0]}/work.bundle ../copy 2>/dev/null; cat ../copy/n`)).toBe("new");
  expect(expiredDiscards(rig.paths, Date.now() + 29 * 86_400_000)).toEqual([]);
  expect(expiredDiscards(rig.paths, Date.now() + 31 * 86_400_000)).toEqual(shelved(rig));
  renameSync(shelved(rig)[0], `${rig.paths.root}/discarded/2000-01-01T000000Z-old`);
  await purgeWork(rig.site, { force: false });
  expect(shelved(rig)).toEqual([]);
});

test.each([
  ["a clean exit", "true", (rig) => finalizeWork(rig.site, "ask").then(({ messages }) => messages)],
  ["a forced purge", "touch c", (rig) => purgeWork(rig.site, { force: true })],
])("%s keeps the copied files that changed, and no build output", async (_name, script, end) => {
  await using rig = await WorkRig.start("mkdir api web; echo A=1 | tee .env api/.env");
  await rig.prepare("clone", { copyIgnored: ["**/.env"] });
  await rig.agent(`echo B=2 >> .env; mkdir web node_modules; echo C=3 > web/.env; touch node_modules/x; ${script}`);
  expect((await end(rig)).join()).toContain(`(.env, web/.env) are kept for 30 days in ${shelved(rig)[0]}/ignored`);
  expect(await rig.host(`cd ${shelved(rig)[0]}/ignored; grep -r . | sort`)).toBe(".env:A=1\n.env:B=2\nweb/.env:C=3");
  expect(readCheckouts(rig.site)).toEqual([]);
});

test.each([
  ["ask", undefined, 1],
  ["ask", "junk", 1],
  ["ask", '{"version":2,"action":"discard"}', 1],
  ["keep", '{"version":1,"action":"discard"}', 1],
  ["ask", '{"version":1,"action":"discard"}', 0],
  ["discard", undefined, 0],
])("with policy %s and the answer %s, %d checkouts stay", async (policy, answer, kept) => {
  await using rig = await WorkRig.isolated();
  await rig.agent("touch c");
  if (answer) writeFileSync(`${rig.site.folders.state}/exit-action.json`, answer);
  expect((await finalizeWork(rig.site, policy)).kept).toHaveLength(kept);
  expect(readCheckouts(rig.site)).toHaveLength(kept);
});

test.each([
  ["no engine", (rig) => Object.assign(rig.site, { engine: undefined })],
  ["a damaged record", (rig) => writeFileSync(workPath(rig.site, "records.json"), "{")],
  ["a damaged repository", (rig) => rmSync(`${rig.folder}/.git/HEAD`)],
])("with %s the work is kept, and a forced purge keeps the whole folder", async (_name, damage) => {
  await using rig = await WorkRig.isolated();
  await rig.agent("touch c");
  damage(rig);
  expect((await finalizeWork(rig.site, "ask")).kept[0].verdict.kind).toBe("unknown");
  await purgeWork(rig.site, { force: true });
  expect(existsSync(`${shelved(rig)[0]}/checkout/c`)).toBe(true);
});

test("a discard does not need the host's repository", async () => {
  await using rig = await WorkRig.isolated("", "worktree");
  await rig.agent("save c 1");
  await rig.host("rm -rf .git");
  await purgeWork(rig.site, { force: true });
  expect(await rig.host(`git clone -q ${shelved(rig)[0]}/work.bundle ../copy; cat ../copy/c`)).toBe("1");
});

test("the scratch branch follows the checkout, saves nothing, and goes once the work is merged", async () => {
  await using rig = await WorkRig.isolated("", "worktree");
  await rig.agent("save c 1");
  await fetchScratch(rig.site);
  await rig.agent("git branch -m renamed; git commit -q --amend -m Amended");
  expect((await finalizeWork(rig.site, "ask")).kept).toHaveLength(1);
  expect(await rig.host(`git log -1 --format=%s ${SCRATCH}; git merge -q ${SCRATCH}`)).toBe("Amended");
  expect((await finalizeWork(rig.site, "ask")).kept).toEqual([]);
  expect(await rig.host("git branch")).toBe("* main");
});

test("the operator's commits on the scratch branch are never overwritten or deleted", async () => {
  await using rig = await WorkRig.isolated("", "worktree");
  await rig.agent("save c 1");
  await fetchScratch(rig.site);
  await rig.host(`git switch -q ${SCRATCH}; save mine 1; git switch -q main`);
  await rig.agent("save d 2");
  expect(await fetchScratch(rig.site)).toEqual([expect.stringContaining("has commits of yours")]);
  await purgeWork(rig.site, { force: true });
  expect(await rig.host(`git show ${SCRATCH}:mine`)).toBe("1");
});

test("a commit that fails fsck never reaches the host", async () => {
  await using rig = await WorkRig.isolated("", "worktree");
  const bad = await rig.agent(`tree=$(printf '040000 tree %s\\t.git\\n' $(git rev-parse HEAD^{tree}) | git mktree)
    git update-ref HEAD $(git commit-tree $tree -p HEAD -m Bad); git rev-parse HEAD`);
  expect(await fetchScratch(rig.site)).toEqual([expect.stringContaining("hasDotgit")]);
  expect(await rig.host(`git cat-file -e ${bad} || git branch`)).toBe("* main");
});

const again = (clone: string) => `save b 2; git config uploadpack.allowFilter true; mv "$PWD" ../first; ${clone}`;

test.each([
  ["shallow", again('cd ..; git clone -q --depth 1 "file://$PWD/first" project')],
  ["partial", again('cd ..; git clone -q --filter=blob:none "file://$PWD/first" project')],
  ["borrowing", again("cd ..; git clone -q --shared first project")],
  ["linked and detached", again("cd ../first; git worktree add -q --detach ../project")],
  ["SHA-256", "rm -rf .git; git init -q --object-format=sha256; git add .; git commit -qm First"],
])("work in a clone of a %s repository is judged, discarded and restored", async (_kind, setup) => {
  await using rig = await WorkRig.isolated(setup);
  expect(await rig.summary()).toBe("nothing unsaved");
  await rig.agent("test ! -e .git/objects/info/alternates; save c 1; echo new > b");
  expect(await rig.summary()).toBe("1 changed · 1 unpushed");
  await rig.host(commandsIn(await purgeWork(rig.site, { force: true })));
  expect(await rig.host("git show recovered/k7p9m2xq/jackin-uncommitted:b")).toBe("new");
});
