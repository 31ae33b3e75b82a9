import { type Git, revisions } from "./git.ts";
import type { Tip } from "./report.ts";

/** How many of the oldest, and of the newest, commits that touch a tip's files are tried as its squash. */
const CANDIDATES = 20;
const SAMPLED_PATHS = 100;

interface Elsewhere {
  /** Tips of branches that outlive the checkout. */
  safe: readonly string[];
  /** Tips that the checkout started with: safe too, but too old to hold its work. */
  given: readonly string[];
}

async function unreached(git: Git, tips: readonly Tip[], from: readonly string[]): Promise<Tip[]> {
  if (tips.length === 0) return [];
  const ids = tips.map((tip) => tip.id);
  const own = new Set(await git.lines(["rev-list", "--stdin"], revisions(ids, from)));
  return tips.filter((tip) => own.has(tip.id));
}

async function addsNothing(git: Git, target: string, id: string): Promise<boolean> {
  const merged = await git.maybe(["merge-tree", "--write-tree", target, id]);
  return merged !== undefined && merged === (await git.text(["rev-parse", `${target}^{tree}`]));
}

/** Whether some safe commit holds all that `id` changes, as after a squash or a rebase. */
async function hasLanded(git: Git, id: string, { safe, given }: Elsewhere): Promise<boolean> {
  const own = await git.lines(
    ["rev-list", "--stdin", "--boundary", "--first-parent"],
    revisions([id], [...safe, ...given]),
  );
  const fork = own.find((line) => line.startsWith("-"))?.slice(1);
  const paths = fork ? await git.fields(["diff-tree", "-r", "-z", "--name-only", fork, id]) : [];
  if (paths.length === 0) return false;
  const touching = await git.lines(
    ["--literal-pathspecs", "rev-list", "--stdin", "--full-history", "--", ...paths.slice(0, SAMPLED_PATHS)],
    revisions(safe, [id, ...given]),
  );
  for (const candidate of new Set([...touching.slice(-CANDIDATES).reverse(), ...touching.slice(0, CANDIDATES)])) {
    if (!(await addsNothing(git, candidate, id))) continue;
    // A last commit that takes back part of what landed is no change from the fork, so try it on its own too.
    const onParent = await git.text(["commit-tree", `${candidate}^{tree}`, "-p", `${id}^`, "-m", "candidate"]);
    if (await addsNothing(git, onParent, id)) return true;
  }
  return false;
}

/** The tips whose work is nowhere else, by ancestry or by content. `git` is a shadow: this writes objects. */
export async function unsavedTips(git: Git, tips: readonly Tip[], elsewhere: Elsewhere): Promise<Tip[]> {
  const open = await unreached(git, tips, [...elsewhere.safe, ...elsewhere.given]);
  const given = new Set(elsewhere.given);
  if (elsewhere.safe.every((id) => given.has(id))) return open;
  const landed: string[] = [];
  // A stash's own tree lacks its untracked files, so its content proves nothing.
  for (const id of new Set(open.filter((tip) => tip.kind !== "stash").map((tip) => tip.id))) {
    if (await hasLanded(git, id, elsewhere)) landed.push(id);
  }
  return landed.length === 0 ? open : unreached(git, open, landed);
}
