import { existsSync } from "node:fs";
import type { AgentName } from "../../../shared/agents/registry.ts";
import { messageOf, usageError } from "../../../shared/errors.ts";
import type { Progress } from "../../cockpit/progress.ts";
import { rememberRole } from "../../config/edit.ts";
import type { Config } from "../../config/load.ts";
import { confirmMounts } from "../../config/mount-checks.ts";
import { describeEnding, preventEnding } from "../../instances/ending.ts";
import type { Manifest } from "../../instances/manifest.ts";
import { endingIn, type Observed } from "../../instances/state.ts";
import { checkMounts, isIsolated } from "../../isolation/checks.ts";
import { resolveRole } from "../../roles/role.ts";
import { isInteractive } from "../../terminal/prompts.ts";
import { chooseAgent } from "../choose-agent.ts";
import type { Host } from "../host.ts";
import { observe } from "../observe.ts";
import type { Manner } from "./launch.ts";
import { type Plan, planLaunch } from "./plan.ts";
import type { Project } from "./project.ts";
import { isRecoverable, type Wanted } from "./recovery.ts";
import { revive, savedProject } from "./revive.ts";
import { checkLaunch, type Started, startNew } from "./start.ts";

export interface LoadRequest {
  config: Config;
  project: Project;
  selector: string;
  /** The operator typed the selector. */
  named?: boolean;
  branch: string | undefined;
  /** Nothing to choose one, and null for a shell. */
  agent: AgentName | null | undefined;
  options: Manifest["options"];
  manner: Manner;
}

export function wantedBy({ project, selector, branch, agent, options }: LoadRequest): Wanted {
  const { directory, workdir, workspace } = project;
  return {
    workspace: workspace?.name ?? null,
    directory,
    workdir,
    role: selector,
    branch: branch ?? null,
    agent,
    isolate: options.isolate,
  };
}

async function planLoad({ paths }: Host, request: LoadRequest, progress: Progress): Promise<Plan> {
  const { config, project, selector, named, branch, options, manner } = request;
  const role = await progress.stage("role", (stage) =>
    resolveRole({ paths, config, project, selector, named, branch, refresh: manner.rebuild, stage }),
  );
  const choice = {
    role: selector,
    supported: role.manifest.agents,
    wanted: request.agent ?? project.workspace?.default_agent,
    // The built-in role is the start that asks nothing.
    ask: role.source.kind !== "builtin" && !role.recipe && !manner.detached && isInteractive(),
  };
  const agent = request.agent === null ? null : await chooseAgent(choice);
  const plan = planLaunch({ config, project, role, agent, options });
  // Whoever asks to carry edits over expects the agent to stay out of the originals.
  if (manner.carry && !plan.mounts.some(isIsolated))
    throw usageError(
      "--carry needs an isolated mount, and every mount here is shared.",
      "Add --isolate, or leave --carry out.",
    );
  return plan;
}

/** Gives nothing if another command has taken the instance meanwhile. */
async function recover(host: Host, id: string, request: LoadRequest, progress: Progress): Promise<Started | undefined> {
  using lock = host.store.tryLock(id);
  const instance = lock && host.store.get(id);
  const state = instance && (await observe(host, instance));
  if (!instance || !state || !isRecoverable({ instance, state })) return undefined;
  const ending = endingIn(state);
  const why =
    instance.phase === "preserved" ? "kept unsaved work" : ending ? describeEnding(ending) : "lost its container";
  progress.notice(`Recovering instance ${id}, which ${why}. \`jackin load --fresh\` starts a new one instead.`);
  const { config, options: given, manner } = request;
  const saved = instance.options;
  const options = {
    mounts: given.mounts.length > 0 ? given.mounts : saved.mounts,
    profile: given.profile ?? saved.profile,
    docker: given.docker || saved.docker,
    isolate: saved.isolate,
    hostPorts: given.hostPorts?.length ? given.hostPorts : saved.hostPorts,
    sshAgent: given.sshAgent || saved.sshAgent,
  };
  const project = await savedProject(host, config, instance);
  const started = await revive(host, instance, { config, project, options, manner, named: request.named }, progress);
  const advice =
    ending && started.instance.runtime?.memoryBytes === instance.runtime?.memoryBytes && preventEnding(ending);
  if (advice) progress.notice(advice);
  return started;
}

/** Recovers the first of `dead` that no other command is working on, or else starts a new instance. */
export async function load(
  host: Host,
  request: LoadRequest,
  dead: readonly Observed[],
  progress: Progress,
): Promise<Started> {
  let started: Started | undefined;
  for (const { instance } of dead) started ??= await recover(host, instance.id, request, progress);
  started ??= await startNew(
    await checkLaunch(host, await planLoad(host, request, progress), request.manner, progress),
    progress,
  );
  const { workspace } = request.project;
  if (workspace) {
    await rememberRole(host.paths, workspace, started.instance.role.selector).catch((error: unknown) =>
      progress.warn(`The workspace's last_role was not saved: ${messageOf(error)}`),
    );
  }
  return started;
}

/** The plan of a new instance, and the refusals that need no engine. It asks nothing and refreshes nothing. */
export async function planDryRun(host: Host, request: LoadRequest, progress: Progress): Promise<Plan> {
  const plan = await planLoad(
    host,
    { ...request, manner: { detached: true, carry: request.manner.carry ?? false } },
    progress,
  );
  const missing = plan.mounts.filter(({ src }) => !existsSync(src));
  await confirmMounts(missing, host.paths);
  await checkMounts(plan.mounts);
  return plan;
}
