import type { Agent } from "./agent.ts";
import { amp } from "./amp.ts";
import { claude } from "./claude.ts";
import { codex } from "./codex.ts";
import { kimi } from "./kimi.ts";
import { opencode } from "./opencode.ts";

export const AGENTS = { claude, codex, amp, kimi, opencode } satisfies Record<string, Agent>;

export type AgentName = keyof typeof AGENTS;

export const AGENT_NAMES = Object.keys(AGENTS) as [AgentName, ...AgentName[]];

export function isAgentName(name: string): name is AgentName {
  return Object.hasOwn(AGENTS, name);
}
