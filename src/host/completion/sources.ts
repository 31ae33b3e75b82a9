import { loadConfig, workspaceNames } from "../config/load.ts";
import { InstanceStore } from "../instances/store.ts";
import { knownRoles } from "../roles/source.ts";
import { resolvePaths } from "../system/paths.ts";
import type { Candidate, Kind } from "./candidates.ts";

/** From files alone: a Tab must not wait for the engine. */
export async function listKind(kind: Kind): Promise<Candidate[]> {
  const paths = resolvePaths();
  if (kind === "instances") {
    const { instances } = new InstanceStore(paths).list();
    return instances.map(({ id, workspace, directory, role }) => ({
      word: id,
      hint: `${role.selector} in ${workspace ?? directory}`,
    }));
  }
  const config = await loadConfig(paths, () => undefined);
  return (kind === "roles" ? knownRoles(config) : workspaceNames(paths, config)).map((word) => ({ word }));
}
