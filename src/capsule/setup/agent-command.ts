import { existsSync } from "node:fs";
import type { Start } from "../../shared/agents/agent.ts";
import { LAUNCHERS } from "../../shared/agents/handoff.ts";
import { AGENTS, type AgentName } from "../../shared/agents/registry.ts";
import { CONTAINER } from "../../shared/container/paths.ts";
import { signInArguments } from "./agent.ts";
import { homeFiles } from "./homes.ts";
import { PLACES } from "./plan.ts";

/** Ask each time: the host may fetch an agent while the instance runs. */
export function isAgentCached(agent: AgentName): boolean {
  return existsSync(`${LAUNCHERS}/${agent}`);
}

/** What to tell the operator of an agent that is not cached. */
export function fetchHint(agent: AgentName, instanceId: string): string {
  return `On the host, run: jackin hardline ${instanceId} --new --agent ${agent}`;
}

/** What an agent's pane runs in `cwd`. With no conversation to resume, it begins a new one. */
export function agentCommand(agent: AgentName, start: Start, cwd: string): string[] {
  const { lastConversation } = AGENTS[agent];
  const resume =
    start.resume === "last" && lastConversation ? lastConversation(homeFiles(PLACES.home), cwd) : start.resume;
  const signIn = start.prompt === undefined && !start.headless ? signInArguments(agent, PLACES, process.env) : [];
  return [CONTAINER.entrypoint, agent, ...AGENTS[agent].arguments({ ...start, resume }), ...signIn];
}
