import { AGENT_NAMES } from "../../../shared/agents/registry.ts";
import type { Invocation } from "../../../shared/cli/command.ts";
import { warn } from "../../../shared/cli/output.ts";
import { PROFILES } from "../../config/docker.ts";
import { loadConfig } from "../../config/load.ts";
import { parseMountSpec } from "../../config/mounts.ts";
import { currentDirectory } from "../../operations/directories.ts";
import type { Host } from "../../operations/host.ts";
import type { Manner } from "../../operations/launch/launch.ts";
import type { LoadRequest } from "../../operations/launch/load.ts";
import { resolveTarget } from "../../operations/launch/project.ts";
import { parsePair } from "../../ports/pairs.ts";

export const launchArguments = {
  role: { help: "name, namespace/name, devcontainer or, before a TARGET, a role's folder (default: agent-smith)" },
  target: { help: "A saved workspace, or PATH[:DST] (default: this directory)" },
} as const;

/** What `load` and `run` both take. */
export const launchFlags = {
  agent: { choices: AGENT_NAMES, help: "The agent to start" },
  continue: { help: "Go on with the project's last conversation" },
  mount: { value: "SRC[:DST][:ro]", repeat: true, help: "Another mount" },
  isolate: { help: "Work on a private clone of the repository" },
  carry: { help: "Copy uncommitted edits into isolated mounts, unasked" },
  force: { help: "Leave uncommitted edits out of isolated mounts, unasked" },
  docker: { help: "Add a rootless Docker engine beside it" },
  "host-port": { value: "PORT[:HOST_PORT]", repeat: true, help: "Make this machine's port answer on localhost inside" },
  "ssh-agent": { help: "Let it push and sign with your SSH agent's keys" },
  "docker-profile": { choices: PROFILES, help: "How tightly the container is confined" },
  rebuild: { help: "Fetch the role, rebuild its image and update the agent" },
  "role-branch": { value: "BRANCH", help: "Use this branch of the role" },
} as const;

type Given = Invocation<typeof launchFlags, typeof launchArguments>;

export async function loadRequest(
  host: Host,
  args: Given["args"],
  flags: Given["flags"] & { shell?: boolean },
  manner: Manner,
): Promise<LoadRequest & { warnings: string[] }> {
  const { paths } = host;
  const place = { cwd: currentDirectory(), home: paths.userHome };
  const warnings: string[] = [];
  const remember = (text: string): void => {
    warnings.push(text);
    warn(text);
  };
  const config = await loadConfig(paths, remember);
  const { rebuild, force, carry, docker, isolate } = flags;
  return {
    config,
    ...(await resolveTarget(args, { paths, config, place, warn: remember })),
    warnings,
    branch: flags["role-branch"],
    agent: flags.shell ? null : flags.agent,
    options: {
      mounts: flags.mount.map((spec) => parseMountSpec(spec, place)),
      profile: flags["docker-profile"] ?? null,
      hostPorts: flags["host-port"].map(parsePair),
      sshAgent: flags["ssh-agent"],
      docker,
      isolate,
    },
    manner: { ...manner, rebuild, force, carry, continue: flags.continue },
  };
}
