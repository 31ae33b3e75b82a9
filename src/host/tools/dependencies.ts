import { type Dirent, readdirSync } from "node:fs";
import { join } from "node:path";
import * as v from "valibot";
import { followGitFile } from "../isolation/git-file.ts";
import { inspectUntrusted, readUntrusted } from "../untrusted/files.ts";

/** A folder is wanted beside any of its marks. */
const KINDS: Record<string, readonly string[]> = {
  node_modules: ["package.json"],
  ".venv": ["pyproject.toml", "requirements.txt", "setup.py", "Pipfile"],
  venv: ["venv/pyvenv.cfg"],
  target: ["Cargo.lock"],
};

/** Every folder is searched to this depth; below it, only those that the project names as packages. */
const SEARCHED_DEPTH = 2;
const MAX_DEPTH = 8;
const MAX_VISITS = 5000;
const MAX_MANIFEST = 2 ** 20;
const MAX_INDEX = 256 * 2 ** 20;

const Patterns = v.array(v.string());
const Packages = v.pipe(
  v.object({ packages: Patterns }),
  v.transform(({ packages }) => packages),
);
const Workspaces = v.pipe(
  v.object({ workspaces: v.union([Patterns, Packages]) }),
  v.transform(({ workspaces }) => workspaces),
);

/** The globs of npm's, Yarn's, Bun's and pnpm's workspaces in `folder`, in parts. */
function packagePatterns(root: string, folder: string): string[][] {
  const read = (
    name: string,
    parse: (text: string) => unknown,
    schema: v.GenericSchema<unknown, string[]>,
  ): string[] => {
    try {
      return v.parse(schema, parse(readUntrusted(root, join(folder, name), MAX_MANIFEST) ?? ""));
    } catch {
      // The package manager will say what is wrong with it.
      return [];
    }
  };
  return [...read("package.json", JSON.parse, Workspaces), ...read("pnpm-workspace.yaml", Bun.YAML.parse, Packages)]
    .filter((pattern) => !pattern.startsWith("!"))
    .map((pattern) => join(folder, pattern).split("/").filter(Boolean));
}

function leadsToPackage(path: string, pattern: readonly string[]): boolean {
  const deep = pattern.indexOf("**");
  const depth = path.split("/").length;
  return new Bun.Glob(pattern.slice(0, deep >= 0 && deep < depth ? deep + 1 : depth).join("/")).match(path);
}

function entriesOf(path: string): Dirent[] {
  try {
    return readdirSync(path, { withFileTypes: true }).sort((a, b) => (a.name < b.name ? -1 : 1));
  } catch {
    return [];
  }
}

/** Where the projects in `root` keep dependencies, or will once they are installed. Shallow ones come first. */
export function findDependencyFolders(root: string): string[] {
  const found: string[] = [];
  const patterns: string[][] = [];
  const queue = [{ folder: "", depth: 0 }];
  for (const { folder, depth } of queue) {
    const entries = entriesOf(join(root, folder));
    const names = new Set(entries.map(({ name }) => name));
    const has = (mark: string): boolean =>
      names.has(mark.split("/")[0] ?? "") &&
      (!mark.includes("/") || inspectUntrusted(root, join(folder, mark), 0).kind !== "missing");
    const own = Object.keys(KINDS).filter((name) => KINDS[name]?.some(has));
    found.push(...own.map((name) => join(folder, name)));
    if (depth < SEARCHED_DEPTH && (has("package.json") || has("pnpm-workspace.yaml")))
      patterns.push(...packagePatterns(root, folder));
    for (const entry of entries) {
      if (!entry.isDirectory() || /^(\.|node_modules$|vendor$)/.test(entry.name) || own.includes(entry.name)) continue;
      const path = join(folder, entry.name);
      const wanted = depth < SEARCHED_DEPTH || patterns.some((pattern) => leadsToPackage(path, pattern));
      if (wanted && depth < MAX_DEPTH && queue.length < MAX_VISITS) queue.push({ folder: path, depth: depth + 1 });
    }
  }
  return found;
}

/**
 * Those of `folders` that hold files which Git tracks; under a volume they would look deleted.
 * Git may not run in a folder that a container writes, so its index is searched as bytes.
 */
export function trackedAmong(root: string, folders: readonly string[]): Set<string> {
  const tracked = new Set<string>();
  const linked = inspectUntrusted(root, ".git", 0).kind === "folder" ? undefined : followGitFile(root);
  const index = linked
    ? inspectUntrusted(linked.gitDir, "index", MAX_INDEX)
    : inspectUntrusted(root, ".git/index", MAX_INDEX);
  if (index.kind !== "file") return tracked;
  const { bytes } = index;
  for (const name of new Set(folders.map((folder) => `${folder.split("/").at(-1)}/`))) {
    for (let at = bytes.indexOf(name); at >= 0; at = bytes.indexOf(name, at + 1)) {
      for (const folder of folders) {
        const start = at + Buffer.byteLength(name) - Buffer.byteLength(`${folder}/`);
        if (start < 4 || tracked.has(folder) || bytes.toString("utf8", start, at) + name !== `${folder}/`) continue;
        // An entry's path follows its length, in the low 12 bits of its flags; extended flags may come between.
        const length = bytes.indexOf(0, start) - start;
        if ([2, 4].some((back) => (bytes.readUInt16BE(start - back) & 0xfff) === length)) tracked.add(folder);
      }
    }
  }
  return tracked;
}
