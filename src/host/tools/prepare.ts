import { join } from "node:path";
import { TOOL_CACHE, TOOLS_FORMAT, toolsPlanPath } from "../../shared/container/tools.ts";
import { writeStored } from "../../shared/files.ts";
import { isWithin } from "../../shared/paths.ts";
import { cleanLine } from "../../shared/text.ts";
import type { Stage } from "../cockpit/progress.ts";
import type { Additions } from "../engine/additions.ts";
import { LABEL, type Labels, type Mount } from "../engine/spec.ts";
import type { Launch } from "../operations/launch/launch.ts";
import type { Plan } from "../operations/launch/plan.ts";
import { ensureUntrustedFolder } from "../untrusted/files.ts";
import { ensureVolumes, PROJECT_LABEL, volumeName } from "./volumes.ts";

const MAX_VOLUMES = 200;

const CACHES = {
  NPM_CONFIG_CACHE: "npm",
  YARN_GLOBAL_FOLDER: "yarn",
  BUN_INSTALL_CACHE_DIR: "bun",
  PIP_CACHE_DIR: "pip",
  UV_CACHE_DIR: "uv",
  GOMODCACHE: "go",
};

interface Volume {
  name: string;
  target: string;
  labels: Labels;
}

const mountOf = ({ name, target }: Volume): Mount => ({ kind: "volume", name, target });

/** What runs in a new container before any agent: the role's commands, then the operator's. */
export function setUpCommands({ role, settings }: Plan): string[][] {
  const { setup } = settings.tools;
  return [...(role.recipe?.setup ?? []), ...(setup ? [["/bin/sh", "-ec", setup]] : [])];
}

export function wantsDependencyVolumes({ plan, info }: Launch): boolean {
  return plan.settings.tools.dependencyVolumes ?? (process.platform !== "linux" || process.arch !== info.arch);
}

/** Covers the dependency folders of the project's writable mounts. `binds` are all that the workspace mounts. */
export async function coverDependencies(launch: Launch, binds: readonly Mount[], stage: Stage): Promise<Additions> {
  const { host, plan, instance } = launch;
  const { findDependencyFolders, trackedAmong } = await import("./dependencies.ts");
  const volumes: Volume[] = [];
  for (const { dst, readonly, isolation } of plan.mounts) {
    const bind = binds.find(({ target }) => target === dst);
    if (readonly || bind?.kind !== "bind" || !plan.project.mounts.some((own) => own.dst === dst)) continue;
    const named = isWithin(plan.project.workdir, dst)
      ? plan.settings.tools.dependencyFolders.map((folder) => join(plan.project.workdir, folder).slice(dst.length + 1))
      : [];
    const folders = [...new Set([...named, ...findDependencyFolders(bind.source)])];
    const tracked = trackedAmong(bind.source, folders);
    for (const folder of folders.filter((each) => !tracked.has(each))) {
      const target = join(dst, folder);
      // Where another mount is at, above or inside it, that one decides what is there.
      const crosses = (other: string): boolean => isWithin(target, other) || other.startsWith(`${target}/`);
      if ([...binds, ...volumes].some((other) => other.target.length > dst.length && crosses(other.target))) continue;
      if (volumes.length === MAX_VOLUMES) {
        stage.warn(
          `Only the first ${MAX_VOLUMES} dependency folders get volumes; the rest are shared with this machine.`,
        );
        break;
      }
      // The engine would make the mount point root's, and follow a link there.
      if (!ensureUntrustedFolder(bind.source, folder)) {
        stage.warn(`${cleanLine(target)} is not a plain folder, so it is shared with this machine.`);
        continue;
      }
      // A private checkout has its own lock file, so its dependencies go with the instance.
      const [label, owner] = isolation === "shared" ? [PROJECT_LABEL, instance.project] : [LABEL.instance, instance.id];
      volumes.push({ name: volumeName(host.paths, owner, target), target, labels: { [label]: owner } });
    }
  }
  await ensureVolumes(host.engine, volumes);
  stage.update(volumes.length === 1 ? "1 folder" : `${volumes.length} folders`);
  return { mounts: volumes.map(mountOf) };
}

/** Mounts the project's cache, and tells the container what to do with it and with `covers`. */
export async function prepareTools(launch: Launch, covers: readonly Mount[]): Promise<Additions> {
  const { host, plan, instance, folders, env } = launch;
  const name = volumeName(host.paths, instance.project, "cache");
  const cache = { name, target: TOOL_CACHE, labels: { [PROJECT_LABEL]: instance.project } };
  await ensureVolumes(host.engine, [cache]);
  const asked = { volumes: [cache, ...covers].map(({ target }) => target), setup: setUpCommands(plan) };
  writeStored(toolsPlanPath(folders.config), TOOLS_FORMAT, asked, { mode: 0o644, durable: false });
  const chosen = new Set(Object.keys(env).map((variable) => variable.toUpperCase()));
  const caches = Object.entries(CACHES).filter(([variable]) => !chosen.has(variable));
  return {
    mounts: [mountOf(cache)],
    env: Object.fromEntries(caches.map(([variable, folder]) => [variable, `${TOOL_CACHE}/${folder}`])),
  };
}
