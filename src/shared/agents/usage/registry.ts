import type { AgentName } from "../registry.ts";
import { claudeUsage } from "./claude.ts";
import { codexUsage } from "./codex.ts";
import { kimiUsage } from "./kimi.ts";
import { opencodeUsage } from "./opencode.ts";
import type { AgentUsage } from "./usage.ts";

/** An agent that is not here has neither token totals nor quota windows. */
export const USAGE: Partial<Record<AgentName, AgentUsage>> = {
  claude: claudeUsage,
  codex: codexUsage,
  kimi: kimiUsage,
  opencode: opencodeUsage,
};
