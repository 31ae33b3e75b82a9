import { cpSync, existsSync, lstatSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { type Git, type Layout, listIgnored, type Shadow } from "../../shared/work/git.ts";

/** Uncommitted files are copied into a temporary folder that lives in memory. */
const MAX_UNCOMMITTED_MB = 512;

interface WorkTree {
  path: string;
  head: string | null;
  excludes: string;
  copyIgnored: readonly string[];
  sparse: boolean;
  /** A filter may have made the index believe that a changed file is clean. */
  filtered: boolean;
}

export interface Snapshot {
  /** Commits on `head`, made only where they differ from it. */
  files: string | undefined;
  index: string | undefined;
  changes: { status: string; path: string }[];
  /** Folders that are repositories of their own. */
  nested: string[];
  /** The same, where an ignore rule covers them. */
  ignoredNested: string[];
  copies: string[];
}

// Paths stay latin1, one character a byte, until they are shown.
const bytesOf = (text: string): Buffer => Buffer.from(text, "latin1");
const readable = (path: string): string => bytesOf(path).toString();
const nulSeparated = (items: readonly string[]): Buffer => bytesOf(items.map((item) => `${item}\0`).join(""));

function sizeOf(root: string, path: string): number | undefined {
  try {
    return lstatSync(Buffer.concat([Buffer.from(`${root}/`), bytesOf(path)])).size;
  } catch {
    return undefined;
  }
}

/** Enters again the entries whose flags or cached times could hide a change, and returns the submodules' paths. */
async function distrustIndex(git: Git, tree: WorkTree): Promise<string[]> {
  const again: string[] = [];
  const submodules: string[] = [];
  for (const line of await git.fields(["ls-files", "--stage", "-v", "-z"], "latin1")) {
    const [tag = "", entry] = [line[0], line.slice(2)];
    const path = entry.slice(entry.indexOf("\t") + 1);
    if (entry.startsWith("160000")) submodules.push(path);
    if (tree.sparse && tag.toUpperCase() === "S" && sizeOf(tree.path, path) === undefined) continue;
    if (tag !== "H" || tree.filtered) again.push(entry);
  }
  if (again.length > 0) await git.must(["update-index", "-z", "--index-info"], nulSeparated(again));
  return submodules;
}

/** The working tree and the index as commits in `shadow`. The repository itself is only read. */
export async function takeSnapshot(shadow: Shadow, { gitDir }: Layout, tree: WorkTree): Promise<Snapshot> {
  // The copy keeps the cached file times, without which every file would be read.
  for (const name of readdirSync(gitDir).filter((file) => file === "index" || file.startsWith("sharedindex."))) {
    cpSync(join(gitDir, name), join(shadow.folder, name), { preserveTimestamps: true, dereference: true });
  }
  shadow.write("info/exclude", tree.excludes);
  const git = shadow.git.in(tree.path).with({ GIT_WORK_TREE: tree.path });
  const submodules = await distrustIndex(git, tree);
  const staged = await git.maybe(["write-tree"]);
  await git.attempt(["update-index", "-q", "--unmerged", "--ignore-submodules", "--refresh"]);
  const [modified, listing, ignored, copies] = await Promise.all([
    git.fields(["diff-files", "--name-only", "-z", "--ignore-submodules=dirty"], "latin1"),
    git.must(["ls-files", "--others", "--exclude-standard", "--exclude=!/.gitignore", "-z"]),
    git.fields(["ls-files", "--others", "--ignored", "--exclude-standard", "-z"], "latin1"),
    listIgnored(git, tree.copyIgnored),
  ]);
  // Git only warns of a folder that it cannot read.
  if (listing.stderr) throw new Error(listing.stderr);
  const others = listing.bytes.toString("latin1").split("\0").filter(Boolean);
  const untracked = new Set(others.filter((path) => !path.endsWith("/")));
  const touched = [...modified, ...untracked];
  if (touched.reduce((total, path) => total + (sizeOf(tree.path, path) ?? 0), 0) > MAX_UNCOMMITTED_MB * 2 ** 20) {
    throw new Error(`it has more than ${MAX_UNCOMMITTED_MB} MB of uncommitted files`);
  }
  // Removals come first and apart, so that a file may have become a folder, or a folder a link.
  const links = new Set(submodules);
  const replaced = modified.filter((path) => !links.has(path));
  const deleted = new Set(
    await git.fields(["diff-files", "--name-only", "-z", "--diff-filter=D", "--ignore-submodules=dirty"], "latin1"),
  );
  const gone = [...replaced, ...deleted];
  if (gone.length > 0) await git.must(["update-index", "--force-remove", "-z", "--stdin"], nulSeparated(gone));
  const added = touched.filter((path) => !deleted.has(path) || untracked.has(path));
  if (added.length > 0)
    await git.must(["update-index", "--add", "--remove", "--replace", "-z", "--stdin"], nulSeparated(added));

  const files = await git.text(["write-tree"]);
  const committed = await git.text(tree.head ? ["rev-parse", `${tree.head}^{tree}`] : ["mktree"], "");
  const commit = (id: string, message: string): Promise<string> =>
    git.text(["commit-tree", id, ...(tree.head ? ["-p", tree.head] : []), "-m", message]);
  const pairs = await git.fields(
    ["diff-tree", "-r", "-z", "--name-status", "--ignore-submodules=none", committed, files],
    "latin1",
  );
  const located = (paths: readonly string[]): string[] =>
    paths.map((path) => join(tree.path, readable(path))).filter(holdsAnything);
  return {
    files: files === committed ? undefined : await commit(files, "Uncommitted changes"),
    index: staged && staged !== committed && staged !== files ? await commit(staged, "Staged changes") : undefined,
    changes: pairs.flatMap((path, at) =>
      at % 2 === 0 ? [] : [{ status: untracked.has(path) ? "??" : (pairs[at - 1] ?? ""), path: readable(path) }],
    ),
    nested: located([...links, ...repositoriesIn(others)]),
    ignoredNested: located(repositoriesIn(ignored)),
    copies,
  };
}

/** In a list of untracked files, only a repository stands as a folder. */
function repositoriesIn(listing: readonly string[]): string[] {
  return listing.filter((path) => path.endsWith("/")).map((path) => path.slice(0, -1));
}

/** A submodule that was never initialised is an empty folder. */
function holdsAnything(path: string): boolean {
  return existsSync(path) && lstatSync(path).isDirectory() && readdirSync(path).length > 0;
}
