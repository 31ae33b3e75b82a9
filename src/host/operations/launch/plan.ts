import type { AgentName } from "../../../shared/agents/registry.ts";
import { PROFILES } from "../../config/docker.ts";
import type { Config } from "../../config/load.ts";
import { combineMounts, type Mount } from "../../config/mounts.ts";
import { effectiveSettings, type Settings } from "../../config/settings.ts";
import type { Manifest } from "../../instances/manifest.ts";
import { combinePairs } from "../../ports/pairs.ts";
import type { Role } from "../../roles/role.ts";
import { mainMount, type Project } from "./project.ts";

/** All that a launch will do, settled before anything is changed. */
export interface Plan {
  config: Config;
  project: Project;
  role: Role;
  /** The first tab's; null for a shell. */
  agent: AgentName | null;
  options: Manifest["options"];
  settings: Settings;
  /** Parents first. */
  mounts: Mount[];
}

export function planLaunch(choices: Omit<Plan, "settings" | "mounts">): Plan {
  const { config, project, role, options } = choices;
  const profile = PROFILES.find((name) => name === options.profile);
  const settings = effectiveSettings({ config, workspace: project.workspace, role: role.selector, profile });
  if (options.docker && settings.grants.dind !== "privileged")
    settings.grants = { ...settings.grants, dind: "rootless" };
  if (options.sshAgent) settings.grants = { ...settings.grants, ssh_agent: true };
  settings.hostPorts = combinePairs(settings.hostPorts, options.hostPorts ?? []);
  const main = mainMount(project);
  const own = project.mounts.map(
    (mount): Mount =>
      options.isolate && mount === main && mount.isolation === "shared" ? { ...mount, isolation: "clone" } : mount,
  );
  const mounts = combineMounts(settings.globalMounts, own, options.mounts);
  return {
    ...choices,
    settings,
    mounts: mounts.map(({ src, dst, readonly, isolation }) => ({ src, dst, readonly, isolation })),
  };
}
