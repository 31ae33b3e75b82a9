import { JackinError } from "../../shared/errors.ts";
import { isWithin } from "../../shared/paths.ts";
import { cleanLine } from "../../shared/text.ts";
import { Git } from "../../shared/work/git.ts";
import { type HostRepository, openRepository, refuseMidOperation } from "./host-repository.ts";
import type { OperatorMount } from "./site.ts";

export const isIsolated = (mount: OperatorMount): boolean => mount.isolation !== "shared";

/** Where the container can write to the host. */
export function sharedPaths(mounts: readonly OperatorMount[]): string[] {
  return mounts.filter((mount) => !isIsolated(mount) && !mount.readonly).map(({ dst }) => dst);
}

function refusal(src: string, reason: string, fix: string): JackinError {
  return new JackinError("cannot-isolate", `Cannot isolate ${src}: ${reason}.`, { fix });
}

/** The refusals that the list of mounts settles alone. */
export function checkLayout(mounts: readonly OperatorMount[]): void {
  const isolated = mounts.filter(isIsolated);
  for (const mount of isolated) {
    if (mount.readonly) throw refusal(mount.src, "the mount is read-only", "Make it writable, or mount it shared.");
    const outer = isolated.find((other) => other !== mount && isWithin(mount.dst, other.dst));
    if (outer) {
      throw refusal(
        mount.src,
        `${mount.dst} is inside the isolated mount ${outer.dst}`,
        "Give one of them another destination.",
      );
    }
  }
}

export interface Source extends HostRepository {
  head: string;
  /** Null for a detached HEAD. */
  branch: string | null;
}

export async function openSource(src: string, signal?: AbortSignal): Promise<Source> {
  const [repository, position] = await Promise.all([
    openRepository(src, signal),
    new Git(src, { signal }).maybe(["rev-parse", "HEAD^{commit}", "--symbolic-full-name", "HEAD", "--"]),
  ]);
  if (!repository) {
    throw refusal(
      src,
      "it is not the root of a Git repository",
      "Name the folder that holds .git, or mount it shared.",
    );
  }
  refuseMidOperation(repository);
  const [head, ref = ""] = position?.split("\n") ?? [];
  if (!head) throw refusal(src, "it has no commits", "Make a first commit, or mount it shared.");
  return { ...repository, head, branch: /^refs\/heads\/(.+)/.exec(ref)?.[1] ?? null };
}

export async function refuseLfs({ src, git }: HostRepository): Promise<void> {
  const [file] = await git.fields(["ls-files", "-z", "--", ":(attr:filter=lfs)"]);
  if (file === undefined) return;
  throw refusal(
    src,
    `it keeps files in Git LFS, such as ${cleanLine(file, 200)}`,
    "Mount it shared. For several agents, give each a `git worktree` of its own.",
  );
}

/** Two `worktree` mounts of one repository would both be fetched to the same branch. */
export function refuseTwins(sources: readonly (readonly [OperatorMount, Source])[]): void {
  const seen = new Set<string>();
  for (const [{ isolation, src }, { commonDir }] of sources) {
    if (isolation !== "worktree") continue;
    if (seen.has(commonDir))
      throw refusal(src, "another `worktree` mount has the same repository", "Use `clone` for one of them.");
    seen.add(commonDir);
  }
}

/** Throws the refusal that a first launch with these mounts would meet. Changes nothing. */
export async function checkMounts(mounts: readonly OperatorMount[]): Promise<void> {
  checkLayout(mounts);
  const sources = await Promise.all(
    mounts.filter(isIsolated).map(async (mount) => [mount, await openSource(mount.src)] as const),
  );
  refuseTwins(sources);
  await Promise.all(sources.map(([, source]) => refuseLfs(source)));
}
