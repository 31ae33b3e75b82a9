import { lstatSync, readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { JackinError } from "../../shared/errors.ts";
import { readText } from "../../shared/files.ts";
import { LACKED_AGENT } from "../config/schema.ts";
import { decode, type Problem, problemsError, readToml, type TomlFile, type Warn } from "../config/toml.ts";
import { MAX_ROLE_BYTES, MAX_ROLE_FILES } from "./local.ts";
import { MANIFEST_FILE, MANIFEST_FORMAT, type RoleManifest } from "./manifest.ts";

interface RoleFile {
  /** Relative to the role's folder. */
  path: string;
  size: number;
  executable: boolean;
  modified: number;
}

function badRole(message: string, fix: string): JackinError {
  return new JackinError(MANIFEST_FORMAT.code, message, { fix });
}

/** The build context, in a fixed order. It holds only plain files, so that a build reads nothing outside it. */
function listFiles(folder: string): RoleFile[] {
  const files: RoleFile[] = [];
  let bytes = 0;
  const visit = (parent: string): void => {
    for (const name of readdirSync(join(folder, parent)).sort()) {
      if (name === ".git" || name === ".DS_Store") continue;
      const path = join(parent, name);
      const stats = lstatSync(join(folder, path));
      if (stats.isDirectory()) {
        visit(path);
        continue;
      }
      if (!stats.isFile()) {
        const kind = stats.isSymbolicLink() ? "a symbolic link" : "a special file";
        throw badRole(`${join(folder, path)} is ${kind}, which a role cannot hold.`, "Replace it with a plain file.");
      }
      files.push({ path, size: stats.size, executable: (stats.mode & 0o100) !== 0, modified: stats.mtimeMs });
      bytes += stats.size;
      if (files.length > MAX_ROLE_FILES || bytes > MAX_ROLE_BYTES) {
        throw badRole(
          `${folder} has more than ${MAX_ROLE_FILES} files or 1 GiB.`,
          "Give the role a folder of its own.",
        );
      }
    }
  };
  visit("");
  return files;
}

export function contentDigest(folder: string, files: readonly RoleFile[]): string {
  const hasher = new Bun.CryptoHasher("sha256");
  for (const { path, size, executable } of files) {
    hasher.update(JSON.stringify([path, size, executable])).update(readFileSync(join(folder, path)));
  }
  return hasher.digest("hex");
}

function fileProblems(folder: string, manifest: RoleManifest, files: readonly RoleFile[]): Problem[] {
  const problems: Problem[] = [];
  const check = (key: string[], path: string, problemWith: (text: string) => string | undefined): void => {
    const listed = files.some((file) => file.path === path);
    const problem = listed ? problemWith(readText(join(folder, path)) ?? "") : "is not a file in the role's folder";
    if (problem) problems.push({ path: key, message: `names ${path}, which ${problem}` });
  };
  check(["dockerfile"], manifest.dockerfile, (text) => (/^\s*FROM\s+\S/im.test(text) ? undefined : "has no FROM line"));
  for (const [hook, path] of Object.entries(manifest.hooks)) {
    if (path) check(["hooks", hook], path, (text) => (text.trim() === "" ? "is empty" : undefined));
  }
  return problems;
}

/** Reads and checks the role in `folder`, running nothing of it. */
export async function readRoleFolder(
  folder: string,
  warn: Warn,
): Promise<{ file: TomlFile; manifest: RoleManifest; files: RoleFile[] }> {
  const path = join(folder, MANIFEST_FILE);
  const present =
    statSync(folder, { throwIfNoEntry: false })?.isDirectory() && lstatSync(path, { throwIfNoEntry: false });
  // Listed before anything is read, so that no link is followed.
  const files = present ? listFiles(folder) : [];
  const file = present ? await readToml(path, MANIFEST_FORMAT.code) : undefined;
  if (!file) throw badRole(`There is no ${MANIFEST_FILE} in ${folder}.`, "`jackin role create` starts a new role.");
  const data = { ...file.data };
  if (Array.isArray(data.agents) && data.agents.includes(LACKED_AGENT)) {
    data.agents = data.agents.filter((agent) => agent !== LACKED_AGENT);
    if (!(LACKED_AGENT in data)) warn(`${path}: this jackin does not support ${LACKED_AGENT}, so it is ignored.`);
  }
  const manifest = await decode(file, MANIFEST_FORMAT, warn, { data, base: [] });
  const problems = fileProblems(folder, manifest, files);
  if (problems.length > 0) throw await problemsError(file, MANIFEST_FORMAT.code, problems);
  return { file, manifest, files };
}
