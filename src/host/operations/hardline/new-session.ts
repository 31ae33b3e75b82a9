import { credentialPath } from "../../../shared/agents/handoff.ts";
import { AGENTS, type AgentName } from "../../../shared/agents/registry.ts";
import { codeOf } from "../../../shared/errors.ts";
import { readText, writeAtomic } from "../../../shared/files.ts";
import { ensureAgent } from "../../agents/cache.ts";
import type { Progress, Stage } from "../../cockpit/progress.ts";
import { resolveEnv } from "../../config/env.ts";
import { findWorkspaceName, loadConfig, loadWorkspace } from "../../config/load.ts";
import { effectiveSettings, type Settings } from "../../config/settings.ts";
import { prepareCredentials } from "../../credentials/prepare.ts";
import type { Manifest } from "../../instances/manifest.ts";
import { InstanceGateway } from "../../network/instance-gateway.ts";
import { chooseAgent } from "../choose-agent.ts";
import type { Host } from "../host.ts";

/** A borrowed token expires, so a new session gets today's. If this terminal has none, the launch's stays. */
async function renewCredential(
  host: Host,
  instance: Manifest,
  agent: AgentName,
  settings: Settings,
  stage: Stage,
): Promise<void> {
  const { paths, store } = host;
  const folders = store.folders(instance.id);
  const path = credentialPath(folders.config, agent);
  const before = readText(path);
  const names = AGENTS[agent].keys.flatMap(({ name, baseUrl }) => [name, baseUrl]);
  const env = await resolveEnv(
    Object.fromEntries(Object.entries(settings.env).filter(([name]) => names.includes(name))),
    stage,
  );
  const gateway = new InstanceGateway(host, instance, settings.grants, env);
  const said: (() => void)[] = [];
  const held = {
    ...stage,
    notice: (text: string, weight?: "vital") => said.push(() => stage.notice(text, weight)),
    warn: (text: string) => said.push(() => stage.warn(text)),
  };
  const request = {
    paths,
    folders,
    agents: [agent],
    launched: agent,
    auth: settings.agents,
    github: { mode: "ignore" as const, env: {} },
    env,
    guard: gateway.guard,
  };
  const renewed = await prepareCredentials(request, held).catch((error: unknown) => {
    if (codeOf(error) !== "missing-credential") throw error;
  });
  if (renewed?.payers[agent]) {
    for (const say of said) say();
    await gateway.renew(stage);
  } else if (before !== undefined && settings.agents[agent].mode !== "ignore")
    writeAtomic(path, before, { durable: false });
}

/** Settles which agent a new tab runs, and fetches it if it is not cached. */
export async function prepareAgent(
  host: Host,
  instance: Manifest,
  { wanted, ask }: { wanted: string | undefined; ask: boolean },
  progress: Progress,
): Promise<AgentName> {
  const { paths } = host;
  const { role } = instance;
  const quiet = (): void => undefined;
  const config = await loadConfig(paths, quiet);
  // An instance outlives the definition of its workspace.
  const name = instance.workspace === null ? undefined : findWorkspaceName(paths, config, instance.workspace);
  const workspace = name === undefined ? undefined : await loadWorkspace(paths, config, name, quiet);
  const choice = { role: role.selector, supported: role.agents, wanted: wanted ?? workspace?.default_agent, ask };
  const agent = await chooseAgent({ ...choice, usual: instance.agent });
  const { arch } = await host.engine.info();
  await progress.stage("agent binaries", (stage) => ensureAgent({ paths, agent, arch }, stage));
  // Without the workspace's settings, the global ones could hand over a login that it had withheld.
  if (workspace || instance.workspace === null) {
    const settings = effectiveSettings({ config, workspace, role: role.selector });
    await progress.stage("credentials", (stage) => renewCredential(host, instance, agent, settings, stage));
  }
  return agent;
}
