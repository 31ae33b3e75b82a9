import { readFileSync } from "node:fs";
import { join } from "node:path";
import entrypoint from "../../../container/entrypoint.sh" with { type: "text" };
import Dockerfile from "../../../container/runtime/Dockerfile" with { type: "text" };
import launcher from "../../../container/runtime/launcher.sh" with { type: "text" };
import setUp from "../../../container/runtime/set-up.sh" with { type: "text" };
import { codeOf, JackinError } from "../../shared/errors.ts";
import type { Stage } from "../cockpit/progress.ts";
import type { Engine } from "../engine/engine.ts";
import type { Role } from "../roles/role.ts";
import { type EmbeddedCapsule, embeddedCapsule } from "../system/embedded.ts";
import type { Paths } from "../system/paths.ts";
import { Builder } from "./builder.ts";
import { addPackages } from "./packages.ts";
import { BASE, DEBIAN, type Files, imageTag } from "./recipe.ts";
import { findConstruct, makeRoleImage } from "./role-image.ts";

export interface ImageRequest {
  engine: Engine;
  paths: Paths;
  role: Role;
  /** Debian packages to add to the role's image. */
  packages?: readonly string[];
  /** Builds the role's Dockerfile again, without the engine's cache. */
  rebuild?: boolean | undefined;
  /** Default: the one that this executable carries. */
  capsule?: EmbeddedCapsule;
}

const RUNTIME: Files = {
  Dockerfile,
  "set-up.sh": setUp,
  "runtime/entrypoint.sh": entrypoint,
  "runtime/bin/jackin-capsule": launcher,
};

function hookFiles({ folder, manifest }: Role): Files {
  const files: Files = {};
  for (const [hook, path] of Object.entries(manifest.hooks)) {
    if (folder && path) files[`runtime/hooks/${hook.replace("_", "-")}.sh`] = readFileSync(join(folder, path));
  }
  return files;
}

/** The role's image with jackin's runtime on top, set up for the operator. If it exists, this is one engine call. */
export async function ensureImage(request: ImageRequest, stage: Stage): Promise<{ tag: string }> {
  const { engine, role, packages = [], rebuild = false } = request;
  const { arch, operator } = await engine.info();
  const capsule = request.capsule ?? embeddedCapsule(arch);
  const builder = new Builder(engine, request.paths, stage);
  const construct = await findConstruct(builder);
  const roleTag = imageTag("role", [
    construct?.id ?? BASE.tag,
    role.digest,
    ...(role.recipe ? [role.recipe.dockerfile, role.recipe.args] : []),
  ]);
  const tag = imageTag("derived", [roleTag, packages, operator, capsule.sha256, RUNTIME]);
  await builder.ensure(
    tag,
    async (build) => {
      const own = await makeRoleImage(builder, { role, tag: roleTag, construct: construct?.name, rebuild }, stage);
      const IMAGE =
        packages.length > 0
          ? await addPackages(builder, own, packages, imageTag("role", [roleTag, packages]), rebuild)
          : own;
      const image = await engine.inspectImage(IMAGE);
      if (image && image.architecture !== (arch === "x64" ? "amd64" : arch)) {
        throw new JackinError("wrong-platform", `The role's image is for ${image.architecture}, not ${arch}.`, {
          fix: "Base the role on an image for the engine's own platform.",
        });
      }
      stage.update("adding the capsule");
      // The base image has the same glibc, and using it asks no registry.
      const debian = (await engine.inspectImage(BASE.tag)) ? BASE.tag : DEBIAN;
      const args = { IMAGE, DEBIAN: debian, OPERATOR: `${operator.uid}:${operator.gid}` };
      const files = { ...RUNTIME, ...hookFiles(role), "runtime/lib/jackin-capsule": await capsule.bytes() };
      await build(files, () => ({ args, offline: true })).catch(explainNoShell);
    },
    rebuild,
  );
  return { tag };
}

function explainNoShell(error: unknown): never {
  if (
    error instanceof JackinError &&
    codeOf(error) === "build-failed" &&
    /stat \/bin\/sh|`\/bin\/sh` not found/.test(error.detail ?? "")
  ) {
    throw new JackinError("no-shell", "The role's image has no /bin/sh.", {
      fix: "Base the role on an image with a shell.",
    });
  }
  throw error;
}
