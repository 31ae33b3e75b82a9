import { mkdirSync } from "node:fs";
import { dirname, join } from "node:path";
import { gitConfigPath, HISTORY, PLAN_FORMAT, planPath, type SetupPlan } from "../../shared/agents/handoff.ts";
import { AGENTS } from "../../shared/agents/registry.ts";
import { CONTAINER } from "../../shared/container/paths.ts";
import { writeStored } from "../../shared/files.ts";
import { isWithin } from "../../shared/paths.ts";
import type { Additions } from "../engine/additions.ts";
import type { Mount } from "../engine/spec.ts";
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

/**
 * The engine would make the parents of a mount such as `~/.claude/skills` root's, and the agent could save nothing.
 * So such a home is mounted from the instance's folder.
 */
function homesAroundMounts(root: string, destinations: readonly string[]): Mount[] {
  const entries = Object.values(AGENTS).flatMap((agent) => agent.home.filter((entry) => entry.endsWith("/")));
  return entries.flatMap((entry): Mount[] => {
    const target = `${CONTAINER.home}/${entry.slice(0, -1)}`;
    const inside = destinations.filter((path) => path.startsWith(`${target}/`));
    if (inside.length === 0 || destinations.some((path) => isWithin(target, path))) return [];
    const source = join(root, "homes", entry.slice(0, -1));
    // Only while it is new: afterwards a container may have put links in it.
    if (mkdirSync(source, { recursive: true })) {
      for (const path of inside) mkdirSync(dirname(source + path.slice(target.length)), { recursive: true });
    }
    return [{ kind: "bind", source, target }];
  });
}

/** Mounts the project's conversations. The container lays out the homes itself, since it can write them. */
export function prepareHomes({ folders, project, trusted, git, claude }: HomesRequest): Additions {
  const source = join(project, "history");
  mkdirSync(source, { recursive: true, mode: 0o700 });
  const homes = homesAroundMounts(folders.root, trusted);
  const plan = {
    mountedHomes: homes.map(({ target }) => target),
    folders: [...new Set(trusted)],
    git,
    marketplaces: (claude?.marketplaces ?? []).map(({ source, sparse = [] }) => ({ source, sparse: [...sparse] })),
    plugins: [...(claude?.plugins ?? [])],
  };
  writeStored(planPath(folders.config), PLAN_FORMAT, plan, { durable: false });
  return {
    mounts: [{ kind: "bind", source, target: HISTORY }, ...homes],
    env: { GIT_CONFIG_SYSTEM: gitConfigPath(CONTAINER.state) },
  };
}
