import { readdirSync } from "node:fs";
import { join, normalize } from "node:path";
import * as v from "valibot";
import { jsonText } from "../../shared/json.ts";
import { MAX_ROLE_FILES } from "../roles/local.ts";
import { isPlainFolder, readUntrusted } from "../untrusted/files.ts";
import { badDevcontainer, type Devcontainer } from "./file.ts";

const MAX_IGNORE = 2 ** 20;
const Words = jsonText(v.array(v.string()));

function sourcesOf(instruction: string): string[] {
  const [, verb = "", flags = "", rest = ""] = /^\s*(COPY|ADD|RUN)\s+((?:--\S+\s+)*)(.*)/is.exec(instruction) ?? [];
  if (/^run$/i.test(verb)) {
    return [...flags.matchAll(/--mount=(\S+)/g)].flatMap(([, mount = ""]) =>
      /\bfrom=|\btype=(?!bind)/.test(mount) ? [] : [/\b(?:source|src)=([^,]+)/.exec(mount)?.[1] ?? "."],
    );
  }
  if (flags.includes("--from=")) return [];
  const list = v.safeParse(Words, rest);
  const words = list.success ? list.output : rest.trim().split(/\s+/);
  return words.slice(0, -1).filter((word) => !/^(<<|git@|\w+:\/\/)/.test(word));
}

/** The patterns that a Dockerfile copies from its context. One with a variable in it could be anything. */
export function copiedPatterns(dockerfile: string): string[] {
  return dockerfile
    .replace(/^[ \t]*#.*\r?\n/gm, "")
    .replace(/\\[ \t]*\r?\n/g, " ")
    .split("\n")
    .flatMap(sourcesOf)
    .map((source) => (source.includes("$") ? "." : source.replace(/^["']|["']$/g, "")));
}

const partsOf = (pattern: string): string[] => normalize(`/${pattern}`).split("/").filter(Boolean);

/** Whether `path` is at or below what `pattern` names, or is a folder on the way there. */
function meets(path: readonly string[], pattern: readonly Bun.Glob[], isFolder: boolean): boolean {
  return (
    (isFolder || path.length >= pattern.length) && path.every((part, index) => pattern[index]?.match(part) ?? true)
  );
}

/** It may let through what the builder then ignores, but never the reverse. */
function ignoring(text: string): (path: string) => boolean {
  const lines = text
    .split("\n")
    .map((line) => line.trim())
    .filter((line) => line && !line.startsWith("#"));
  const ignored = lines.filter((line) => !line.startsWith("!")).map((line) => new Bun.Glob(partsOf(line).join("/")));
  const excepted = lines.filter((line) => line.startsWith("!")).map((line) => globsOf(line.slice(1).trim()));
  return (path) =>
    ignored.some((glob) => glob.match(path)) && !excepted.some((pattern) => meets(path.split("/"), pattern, true));
}

function globsOf(pattern: string): Bun.Glob[] {
  return partsOf(pattern.replace(/[^/]*\*\*.*/, "")).map((part) => new Bun.Glob(part));
}

/**
 * The project's files that the build is given, and that trust is bound to. Only what the Dockerfile copies is among
 * them, so that everyday edits neither ask again nor rebuild. Links are left out.
 */
export function buildFiles(root: string, { path, build }: Devcontainer): string[] {
  if (!build) return [path];
  const { dockerfile, context, text } = build;
  if (!isPlainFolder(root, context)) {
    throw badDevcontainer(
      join(root, context),
      "is the build's context, and not a plain folder",
      "Correct build.context.",
    );
  }
  const ignoreFile = [`${dockerfile}.dockerignore`, join(context, ".dockerignore")].find(
    (file) => readUntrusted(root, file, MAX_IGNORE) !== undefined,
  );
  const isIgnored = ignoring((ignoreFile && readUntrusted(root, ignoreFile, MAX_IGNORE)) ?? "");
  const patterns = copiedPatterns(text).map(globsOf);
  const files = new Set([path, dockerfile, ...(ignoreFile ? [ignoreFile] : [])]);
  const visit = (parent: string[]): void => {
    for (const entry of readdirSync(join(root, context, ...parent), { withFileTypes: true })) {
      const parts = [...parent, entry.name];
      const wanted = entry.name !== ".git" && patterns.some((pattern) => meets(parts, pattern, entry.isDirectory()));
      if (!wanted || isIgnored(parts.join("/"))) continue;
      if (entry.isDirectory()) visit(parts);
      else if (entry.isFile()) files.add(join(context, ...parts));
      if (files.size > MAX_ROLE_FILES) {
        throw badDevcontainer(
          join(root, dockerfile),
          `copies more than ${MAX_ROLE_FILES} files`,
          "List the rest in .dockerignore.",
        );
      }
    }
  };
  visit([]);
  return [...files].sort();
}
