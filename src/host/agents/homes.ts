import { mkdirSync } from "node:fs";
import { basename, join } from "node:path";
import { gitConfigPath, HISTORY, PLAN_FORMAT, planPath, type SetupPlan } from "../../shared/agents/handoff.ts";
import { CONTAINER } from "../../shared/container-paths.ts";
import { writeStored } from "../../shared/files.ts";
import type { Additions } from "../engine/additions.ts";
import type { InstanceFolders } from "../instances/store.ts";
import type { Paths } from "../system/paths.ts";

export interface Project {
  /** The saved workspace's name, if it is one. */
  workspace?: string | null | undefined;
  /** Its real path on the host. */
  folder: string;
}

/** Host-only; holds what outlives the project's instances. */
export function projectFolder(paths: Paths, { workspace, folder }: Project): string {
  const hash = Bun.SHA256.hash(JSON.stringify([workspace ?? null, folder]), "hex").slice(0, 16);
  return join(paths.projects, `${(workspace ?? basename(folder)).replace(/[^\w-]+/g, "_").slice(0, 40)}-${hash}`);
}

export interface HomesRequest {
  paths: Paths;
  folders: InstanceFolders;
  project: Project;
  /** The destinations of the operator's mounts, and the workdir. */
  trusted: readonly string[];
  git: SetupPlan["git"];
  claude?: { marketplaces: readonly { source: string; sparse?: readonly string[] }[]; plugins: readonly string[] };
}

/** Mounts the project's conversations. The container lays out the homes itself, since it can write them. */
export function prepareHomes({ paths, folders, project, trusted, git, claude }: HomesRequest): Additions {
  const source = join(projectFolder(paths, project), "history");
  mkdirSync(source, { recursive: true, mode: 0o700 });
  const plan = {
    folders: [...new Set(trusted)],
    git,
    marketplaces: (claude?.marketplaces ?? []).map(({ source, sparse = [] }) => ({ source, sparse: [...sparse] })),
    plugins: [...(claude?.plugins ?? [])],
  };
  writeStored(planPath(folders.config), PLAN_FORMAT, plan, { durable: false });
  return {
    mounts: [{ kind: "bind", source, target: HISTORY }],
    env: { GIT_CONFIG_SYSTEM: gitConfigPath(CONTAINER.state) },
  };
}
