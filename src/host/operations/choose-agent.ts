import { AGENTS, type AgentName, isAgentName } from "../../shared/agents/registry.ts";
import { JackinError } from "../../shared/errors.ts";
import { select } from "../terminal/prompts.ts";

export interface AgentChoice {
  role: string;
  supported: readonly string[];
  /** From `--agent`, or else the workspace's default. */
  wanted: string | undefined;
  /** Whether to ask when nothing else settles it. */
  ask: boolean;
  /** Preselected, and taken when nobody is asked. Default: the first that is supported. */
  usual?: string | null;
}

export async function chooseAgent({ role, supported, wanted, ask, usual }: AgentChoice): Promise<AgentName> {
  const agents = supported.filter(isAgentName).sort((a, b) => Number(b === usual) - Number(a === usual));
  const agent = wanted === undefined ? agents[0] : agents.find((name) => name === wanted);
  if (agent === undefined) {
    throw new JackinError("agent-not-supported", `The role ${role} does not support ${wanted ?? "any agent"}.`, {
      fix: `Use --agent with one of: ${agents.join(", ")}.`,
    });
  }
  if (wanted !== undefined || agents.length === 1 || !ask) return agent;
  const options = agents.map((value) => ({ label: AGENTS[value].title, hint: value, value }));
  return select({ message: "Which agent?", options });
}
