import { existsSync } from "node:fs";
import { join, resolve } from "node:path";
import { readText } from "../../shared/files.ts";
import { isWithin } from "../../shared/paths.ts";
import type { Git, Layout } from "../../shared/work/git.ts";
import type { Tip } from "../../shared/work/report.ts";

const LOOPBACK = /^(?:[a-z+]+:\/\/)?(?:[^/@]*@)?(?:localhost|127\.[\d.]+|\[::1\])(?:[:/]|$)/i;
/** Where Git parks the stash that it makes around a rebase or a merge. */
const AUTOSTASHES = ["rebase-merge/autostash", "rebase-apply/autostash", "MERGE_AUTOSTASH"];

/** Whether what is pushed to `url` outlives the container. */
function outlives(url: string, cwd: string, shared: readonly string[]): boolean {
  const isPath = url.startsWith("file://") || !/^[^/]+:/.test(url);
  if (!isPath) return !LOOPBACK.test(url);
  return shared.some((mount) => isWithin(resolve(cwd, url.replace(/^file:\/\//, "")), mount));
}

/** The prefixes of the remote-tracking refs that stand for work saved elsewhere. */
export function lastingRemotes(config: ReadonlyMap<string, string>, cwd: string, shared: readonly string[]): string[] {
  return [...config].flatMap(([key, url]) => {
    const name = /^remote\.(.+)\.url$/.exec(key)?.[1];
    const pushed = config.get(`remote.${name}.pushurl`) ?? url;
    return name && outlives(pushed, cwd, shared) ? [`refs/remotes/${name}/`] : [];
  });
}

interface Refs {
  head: string | null;
  tips: Tip[];
  pushed: string[];
}

function tipOf(ref: string, id: string): Tip {
  if (ref.startsWith("refs/heads/")) return { kind: "branch", name: ref.slice("refs/heads/".length), id };
  if (ref.startsWith("refs/tags/")) return { kind: "tag", name: ref.slice("refs/tags/".length), id };
  return { kind: "ref", name: ref, id };
}

/** Every commit that the repository holds on to. A linked worktree answers only for its own HEAD. */
export async function readRefs(git: Git, { gitDir, commonDir }: Layout, remotes: readonly string[]): Promise<Refs> {
  const [listing, head, branch] = await Promise.all([
    git.must(["for-each-ref", "--format=%(refname) %(objecttype) %(objectname) %(*objecttype) %(*objectname)"]),
    git.maybe(["rev-parse", "--quiet", "--verify", "HEAD"]),
    git.maybe(["symbolic-ref", "--quiet", "HEAD"]),
  ]);
  // Git only warns of a ref that it cannot read.
  if (listing.stderr) throw new Error(listing.stderr);
  const refs: Refs = { head: head ?? null, tips: [], pushed: [] };
  const stashes: string[] = [];
  for (const line of listing.stdout.split("\n")) {
    const [ref = "", type, direct, peeledType, peeled] = line.split(" ");
    const id = type === "commit" ? direct : peeledType === "commit" ? peeled : undefined;
    if (!id) continue;
    if (remotes.some((prefix) => ref.startsWith(prefix))) refs.pushed.push(id);
    if (gitDir !== commonDir || /^refs\/(remotes|prefetch)\//.test(ref)) continue;
    if (ref === "refs/stash") stashes.push(id, ...(await git.lines(["rev-list", "--walk-reflogs", ref])));
    else refs.tips.push(tipOf(ref, id));
  }
  stashes.push(...AUTOSTASHES.flatMap((file) => readText(join(gitDir, file))?.trim() || []));
  refs.tips.push(...[...new Set(stashes)].map((id, at): Tip => ({ kind: "stash", name: String(at), id })));
  if (head && !branch) refs.tips.push({ kind: "detached", name: "HEAD", id: head });
  return refs;
}

/** For a dependency's clone: what a clone or fetch brought, such as a release tag on no branch, is not work. */
export function withDownloadsSaved(refs: Refs, { gitDir, commonDir }: Layout): Refs {
  const idsIn = (path: string, pattern: RegExp): string[] =>
    [...(readText(path) ?? "").matchAll(pattern)].map((match) => match[1] ?? "");
  const logged = (action: string): string[] =>
    idsIn(join(gitDir, "logs/HEAD"), new RegExp(`^\\w+ (\\w+) [^\\t\\n]*\\t${action}`, "gm"));
  // Only the reflog tells a commit that was made here from one that was fetched, so with any such, all count.
  const madeHere = logged("(?!clone:|checkout:|reset:)").length > 0 || refs.tips.some(({ kind }) => kind === "stash");
  const fetched = logged("clone:").length > 0 || existsSync(join(gitDir, "FETCH_HEAD"));
  const alone = gitDir === commonDir && !existsSync(join(gitDir, "worktrees"));
  return fetched && alone && !madeHere && existsSync(join(gitDir, "logs/HEAD")) ? { ...refs, tips: [] } : refs;
}
