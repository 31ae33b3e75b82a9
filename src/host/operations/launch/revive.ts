import { isAgentName } from "../../../shared/agents/registry.ts";
import { JackinError } from "../../../shared/errors.ts";
import type { Progress } from "../../cockpit/progress.ts";
import { type Config, loadWorkspace } from "../../config/load.ts";
import { assertRoleAllowed } from "../../config/workspace-choice.ts";
import type { Manifest } from "../../instances/manifest.ts";
import { resolveRole } from "../../roles/role.ts";
import { isDirectory } from "../directories.ts";
import type { Host } from "../host.ts";
import type { Manner } from "./launch.ts";
import { type Plan, planLaunch } from "./plan.ts";
import { adHocProject, mainMount, type Project, workspaceProject } from "./project.ts";
import { checkLaunch, type Started, startAgain } from "./start.ts";

/** The instance's project as it is today. `directory` is where an ad-hoc one has moved to. */
export async function savedProject(
  host: Host,
  config: Config,
  instance: Manifest,
  directory = instance.directory,
): Promise<Project> {
  if (instance.workspace !== null) {
    const workspace = await loadWorkspace(host.paths, config, instance.workspace, () => undefined);
    assertRoleAllowed(workspace, instance.role.selector);
    return workspaceProject(workspace);
  }
  if (isDirectory(directory)) return adHocProject(directory, instance.workdir, mainMount(instance).readonly);
  throw new JackinError(
    "directory-moved",
    `The directory of instance ${instance.id}, ${directory}, no longer exists.`,
    {
      fix: `Move it back, or run \`jackin hardline ${instance.id}\` in a terminal to say where it is now.`,
    },
  );
}

interface Revival {
  config: Config;
  project: Project;
  options: Manifest["options"];
  manner: Manner;
  /** The operator typed the instance's role in this command. */
  named?: boolean | undefined;
}

async function planRevival(host: Host, dead: Manifest, revival: Revival, progress: Progress): Promise<Plan> {
  const { config, project, options, manner, named } = revival;
  const { selector, branch, commit } = dead.role;
  const pinned = manner.rebuild ? { refresh: true } : { commit: commit ?? undefined };
  const role = await progress.stage("role", (stage) =>
    resolveRole({ paths: host.paths, config, project, selector, named, branch: branch ?? undefined, ...pinned, stage }),
  );
  const agent = dead.agent !== null && isAgentName(dead.agent) ? dead.agent : null;
  return planLaunch({ config, project, role, agent, options });
}

/** Starts a dead instance again around its saved state. The caller holds its lock. */
export async function revive(host: Host, dead: Manifest, revival: Revival, progress: Progress): Promise<Started> {
  const plan = await planRevival(host, dead, revival, progress);
  return startAgain(await checkLaunch(host, plan, revival.manner, progress), dead, progress);
}
