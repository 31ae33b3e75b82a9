import { join } from "node:path";
import { codeOf, JackinError, messageOf } from "../../shared/errors.ts";
import { readText } from "../../shared/files.ts";
import { cleanLine } from "../../shared/text.ts";
import type { Stage } from "../cockpit/progress.ts";
import { LABEL } from "../engine/spec.ts";
import type { Role } from "../roles/role.ts";
import type { Builder } from "./builder.ts";
import { withBase } from "./dockerfile.ts";
import { BASE, DEBIAN } from "./recipe.ts";

/** What a role's publisher labels its image with. */
const COMMIT_LABEL = "jackin.role.git.sha";

interface RoleImageRequest {
  role: Role;
  /** For the image, if it has to be built. */
  tag: string;
  /** In place of the embedded base. */
  construct: string | undefined;
  rebuild: boolean;
}

/** The image that JACKIN_CONSTRUCT_IMAGE names. Its id tells when that name has moved. */
export async function findConstruct({ engine, reporter }: Builder): Promise<{ name: string; id: string } | undefined> {
  const name = process.env.JACKIN_CONSTRUCT_IMAGE?.trim();
  if (!name) return undefined;
  if (!/^\w[\w.:/@-]*$/.test(name)) {
    throw new JackinError("bad-image", `JACKIN_CONSTRUCT_IMAGE is "${cleanLine(name, 100)}", which names no image.`, {
      fix: "Set it to a reference such as my-base:1, or unset it.",
    });
  }
  const image =
    (await engine.inspectImage(name)) ?? (await engine.pullImage(name, reporter).then(() => engine.inspectImage(name)));
  return { name, id: image?.id ?? name };
}

/** The role's `published_image`, if that was made from the commit in hand. */
async function findPublished({ engine }: Builder, role: Role, stage: Stage): Promise<string | undefined> {
  const name = role.manifest.published_image;
  if (!name || !role.commit || (role.source.kind === "git" && role.source.branch)) return undefined;
  const matches = async (): Promise<boolean> => {
    const commit = (await engine.inspectImage(name))?.labels[COMMIT_LABEL] ?? "";
    return commit.length >= 7 && role.commit?.startsWith(commit) === true;
  };
  if (await matches()) return name;
  stage.update(`pulling ${name}`);
  try {
    await engine.pullImage(name, stage);
    if (await matches()) return name;
    stage.notice(`${name} was made from another commit, so the role is built here.`);
  } catch (error) {
    if (codeOf(error) !== "pull-failed") throw error;
    stage.warn(`${name} could not be pulled, so the role is built here.`);
  }
  return undefined;
}

/** The built-in role's image is the base, so its rebuild takes today's Debian packages. Offline, the old one serves. */
async function refreshBase(builder: Builder, stage: Stage): Promise<string> {
  const { engine } = builder;
  if (!(await engine.inspectImage(BASE.tag))) return builder.embedded(BASE);
  stage.update(`pulling ${DEBIAN}`);
  try {
    await engine.pullImage(DEBIAN, stage);
    await builder.embedded(BASE, true);
  } catch (error) {
    if (codeOf(error) !== "pull-failed" && codeOf(error) !== "build-failed") throw error;
    stage.warn(`The base image keeps its packages. ${messageOf(error)}`);
  }
  return BASE.tag;
}

/** Gives the name of the role's own image, which has nothing of the runtime. */
export async function makeRoleImage(builder: Builder, request: RoleImageRequest, stage: Stage): Promise<string> {
  const { role, tag, construct, rebuild } = request;
  const { folder } = role;
  if (!folder) return construct ?? (await (rebuild ? refreshBase(builder, stage) : builder.embedded(BASE)));
  const published = construct || rebuild ? undefined : await findPublished(builder, role, stage);
  if (published) return published;
  await builder.ensure(
    tag,
    async (build) => {
      const path = join(folder, role.manifest.dockerfile);
      const written = role.recipe?.dockerfile ?? readText(path) ?? "";
      const Dockerfile = withBase(written, construct ?? BASE.tag);
      if (!construct && Dockerfile !== written) await builder.embedded(BASE);
      const ignore = readText(`${path}.dockerignore`);
      await build({ Dockerfile, ...(ignore ? { "Dockerfile.dockerignore": ignore } : {}) }, (scratch) => ({
        context: folder,
        args: role.recipe?.args,
        dockerfile: join(scratch, "Dockerfile"),
        labels: { [LABEL.image]: "role" },
        noCache: rebuild,
      }));
    },
    rebuild,
  );
  return tag;
}
