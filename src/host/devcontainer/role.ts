import { mkdirSync } from "node:fs";
import { join, relative } from "node:path";
import type { Warn } from "../config/toml.ts";
import { keepCopy, type LocalRole } from "../roles/local.ts";
import { builtinManifest, type RoleManifest } from "../roles/manifest.ts";
import { devcontainerOrigin } from "../roles/source.ts";
import type { Paths } from "../system/paths.ts";
import { buildFiles } from "./context.ts";
import { readDevcontainer } from "./file.ts";
import { type Recipe, recipeOf } from "./recipe.ts";

/** The project's devcontainer as a role's contents. Nothing of it is run. */
export function devcontainerRole(
  paths: Paths,
  { directory, workdir }: { directory: string; workdir: string },
  warn: Warn,
): { folder: string; digest: string; manifest: RoleManifest; local: LocalRole; recipe: Recipe } {
  const copy = keepCopy(
    paths,
    devcontainerOrigin(directory),
    directory,
    buildFiles(directory, readDevcontainer(directory)),
  );
  // The project's own files may have changed again by now.
  const devcontainer = readDevcontainer(copy.folder);
  const { path, settings, build } = devcontainer;
  const { recipe, ignored } = recipeOf(devcontainer, workdir);
  if (ignored.length > 0) warn(`${path}: jackin ignores ${ignored.join(", ")}.`);
  const folder = join(copy.folder, build?.context ?? ".");
  mkdirSync(folder, { recursive: true });
  const dockerfile = relative(folder, join(copy.folder, build?.dockerfile ?? path));
  const manifest = { ...builtinManifest(), dockerfile, identity: { name: settings.name || "Dev container" } };
  return { ...copy, folder, manifest, recipe };
}
