import { expect, test } from "bun:test";
import { shellQuote } from "../../../src/shared/text.ts";
import { inside, launchSandbox, loadDetached } from "../../support/instances.ts";
import { ADD_SUBMODULE, GIT_HELPERS, NEW_REPOSITORY, WorkRig } from "../../support/work-rig.ts";

const SAVED = "nothing unsaved";
const CHANGED = "1 changed · 0 unpushed";
const UNPUSHED = "0 changed · 1 unpushed";
/** The sandbox's `bin` is a shared mount beside the agent's home. */
const REMOTE =
  'git init -q --bare "$HOME/../bin/r.git"; git remote add origin "$HOME/../bin/r.git"; git push -q origin main';
const FEATURE = `${REMOTE}; git switch -qc feat; save c 1; save d 2; sed -i 1s/1/x/ a; git commit -qam Edit`;
const SQUASH = `git clone -q -b main "$HOME/../bin/r.git" "$HOME/forge"; from=$PWD; (cd "$HOME/forge"; sed -i 20s/20/y/ a; git commit -qam Other
git fetch -q "$from" feat; git merge -q --squash FETCH_HEAD; git commit -qm Squashed; save c later; git push -q); git fetch -q`;

const DEPENDENCY = `git init -q "$HOME/dep"; (cd "$HOME/dep"; save c 1; git tag v1)
git -c advice.detachedHead=false clone -q --depth 1 -b v1 "file://$HOME/dep" node_modules/dep; cd node_modules/dep`;

const CASES = [
  ["nothing", "true", SAVED],
  ["ignored files", "mkdir node_modules .venv; touch node_modules/x .env .venv/y; echo '*' > .venv/.gitignore", SAVED],
  ["a branch with no commits of its own", "git branch idea; git tag -am v1 v1", SAVED],
  ["a sparse checkout", "git sparse-checkout set --no-cone /a", SAVED],
  ["pushed commits", `${REMOTE}; save c 1; git push -q origin main`, SAVED],
  ["a squash-merged branch", `${FEATURE}; ${SQUASH}`, SAVED],
  ["a commit after the squash", `${FEATURE}; ${SQUASH}; save e 3`, "0 changed · 4 unpushed"],
  [
    "a commit that takes back part of the squash",
    `${FEATURE}; ${SQUASH}; git rm -q d; git commit -qm Drop`,
    "0 changed · 4 unpushed",
  ],
  [
    "a remote branch deleted unmerged",
    `${REMOTE}; git switch -qc f; save c 1; git push -qu origin f; git push -q origin :f`,
    UNPUSHED,
  ],
  [
    "a push that dies with the container",
    'git init -q --bare "$HOME/r"; git remote add r "$HOME/r"; save c 1; git push -qu r main',
    UNPUSHED,
  ],
  [
    "an upstream that is a local branch",
    "git switch -qc f; save c 1; git branch g; git branch -qu g; git switch -q main",
    UNPUSHED,
  ],
  ["an empty commit", "git commit -q --allow-empty -m Empty", UNPUSHED],
  ["a detached HEAD", "git switch -q --detach; save c 1", UNPUSHED],
  ["a commit under a tag alone", "git switch -q --detach; save c 1; git tag -am t t; git switch -q main", UNPUSHED],
  ["a replaced commit", "save c 1; git replace HEAD HEAD^; git --no-replace-objects reset -q --hard", UNPUSHED],
  ["stashes", "echo 1 > b; git stash -q; touch c; git stash -qu", "0 changed · 0 unpushed · 2 stashes"],
  ["a change that is only staged", "echo 1 > b; git add b; echo b > b", CHANGED],
  ["showUntrackedFiles", "git config status.showUntrackedFiles no; touch c", CHANGED],
  ["info/exclude", "echo c >> .git/info/exclude; touch c", CHANGED],
  ["excludesFile", 'echo c > .git/x; git config core.excludesFile "$PWD/.git/x"; touch c', CHANGED],
  ["assume-unchanged", "git update-index --assume-unchanged b; echo 1 > b", CHANGED],
  ["skip-worktree", "git update-index --skip-worktree b; echo 1 > b", CHANGED],
  ["a split index", "git update-index --split-index; echo 1 > b", CHANGED],
  ["fileMode", "git config core.fileMode false; chmod +x b", CHANGED],
  ["core.worktree", 'cp -r . "$HOME/clean"; git config core.worktree "$HOME/clean"; echo 1 > b', CHANGED],
  [
    "a clean filter",
    "echo 'b filter=h' > .git/info/attributes; git config filter.h.clean 'echo b'; echo 1 > b; touch -d yesterday b; git add b",
    CHANGED,
  ],
  ["a name that is not UTF-8", "touch $'caf\\xe9\\nx'", CHANGED],
  ["a file that became a folder", "rm b; mkdir b; touch b/c", "2 changed · 0 unpushed"],
  ["a nested repository", "git init -q sub; cd sub; save c 1", UNPUSHED],
  ["an ignored worktree", "git worktree add -q --detach node_modules/w; touch node_modules/w/c", CHANGED],
  ["a repository in an ignored folder", "git init -q node_modules/a/r; cd node_modules/a/r; save c 1", UNPUSHED],
  ["a dependency's clone", DEPENDENCY, SAVED],
  ["an edit in a dependency's clone", `${DEPENDENCY}; echo 2 > c`, CHANGED],
  ["a commit in a dependency's clone", `${DEPENDENCY}; save d 1`, "0 changed · 2 unpushed"],
  ["a broken ref", "echo junk > .git/refs/heads/f", /could not be checked/],
  ["a lost repository", "rm -rf .git", /could not be checked/],
];

/** What the compiled jackin says when asked to delete an instance in which the agent ran this script. */
async function judgeOnEngine(script: string, setup = ""): Promise<string> {
  await using box = await launchSandbox();
  await box.sh(`${GIT_HELPERS}${NEW_REPOSITORY}\n${setup}`);
  const instance = await loadDetached(box, ["--shell", "--isolate", "--mount", `${box.bin}:/home/bin`]);
  await inside(box, instance, `bash -ec ${shellQuote(GIT_HELPERS + script)}`);
  const { code, stderr } = await box.jackin(["eject", instance.id, "--purge"]);
  return code === 0 ? SAVED : stderr;
}

test.each(CASES)("judges %s", async (_name, script, expected) => {
  expect(await judgeOnEngine(script)).toMatch(expected);
});

test.each([
  ["an untouched submodule", "test -f lib/code; git submodule status | grep -q '^ '", SAVED],
  ["a file in an ignored submodule", "git config submodule.lib.ignore all; touch lib/c", CHANGED],
  ["a branch in a submodule", "cd lib; git switch -qc f; save c 1; git switch -q --detach HEAD^", UNPUSHED],
  [
    "a removed submodule's commits",
    "(cd lib; git switch -qc f; save c 1); git submodule -q absorbgitdirs 2>&1; git submodule -q deinit -f lib",
    UNPUSHED,
  ],
])("judges %s", async (_name, script, expected) => {
  expect(await judgeOnEngine(script, ADD_SUBMODULE)).toMatch(expected);
});

test("the host's own unpushed branches and ignore rules are not the instance's work", async () => {
  await using rig = await WorkRig.isolated(
    "git switch -qc mine; save c 1; git switch -q main; echo notes > .git/info/exclude",
  );
  await rig.agent("git switch -qc mine host/mine; touch notes");
  expect(await rig.summary()).toBe(SAVED);
});

test("work that was squashed on the host is saved, though the checkout never fetched", async () => {
  await using rig = await WorkRig.isolated();
  await rig.agent("save c 1; save d 2");
  await rig.host("save e 3; save c 1");
  expect(await rig.summary()).toBe("0 changed · 2 unpushed");
  await rig.host("save d 2");
  expect(await rig.summary()).toBe(SAVED);
});
