import { CONTAINER } from "../../../shared/container/paths.ts";
import type { Stage } from "../../cockpit/progress.ts";
import { type Additions, mergeAdditions } from "../../engine/additions.ts";
import { writeGrants } from "../../ports/grants.ts";
import { preparePush } from "../../ssh/prepare.ts";
import type { Launch } from "./launch.ts";
import { mainMount } from "./project.ts";

/** The launch step that settles what of the host the instance may reach. */
export async function preparePorts(launch: Launch, stage: Stage, credentials: Promise<Additions>): Promise<Additions> {
  const { host, plan, folders, profile, env } = launch;
  const { hostPorts, grants } = plan.settings;
  const main = mainMount(plan.project);
  const request = {
    granted: grants.ssh_agent ?? false,
    home: host.paths.userHome,
    directory: plan.project.directory,
    isolated: plan.mounts.some(({ dst, isolation }) => dst === main.dst && isolation !== "shared"),
    configFolder: folders.config,
    network: profile.network,
    allowedHosts: grants.allowed_hosts,
    hostPorts,
    env,
    credentials,
  };
  const push = await preparePush(request, stage);
  const sshSocket = (push.env?.SSH_AUTH_SOCK && process.env.SSH_AUTH_SOCK) || null;
  writeGrants(folders, { ports: hostPorts, sshSocket });
  for (const { port, hostPort } of hostPorts)
    stage.notice(`localhost:${port} inside is this machine's port ${hostPort}.`);
  return mergeAdditions({ env: { BROWSER: env.BROWSER ?? CONTAINER.browser } }, push);
}
