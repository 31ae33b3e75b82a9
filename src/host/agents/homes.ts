import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { gitConfigPath, HISTORY, PLAN_FORMAT, planPath, type SetupPlan } from "../../shared/agents/handoff.ts";
import { CONTAINER } from "../../shared/container-paths.ts";
import { writeStored } from "../../shared/files.ts";
import type { Additions } from "../engine/additions.ts";
import type { InstanceFolders } from "../instances/store.ts";

export interface HomesRequest {
  folders: InstanceFolders;
  /** The folder, under `Paths.projects`, of what outlives the project's instances. */
  project: string;
  /** The destinations of the operator's mounts, and the workdir. */
  trusted: readonly string[];
  git: SetupPlan["git"];
  claude?: { marketplaces: readonly { source: string; sparse?: readonly string[] }[]; plugins: readonly string[] };
}

/** Mounts the project's conversations. The container lays out the homes itself, since it can write them. */
export function prepareHomes({ folders, project, trusted, git, claude }: HomesRequest): Additions {
  const source = join(project, "history");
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
