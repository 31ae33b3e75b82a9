import type { Variables } from "../../shared/agents/agent.ts";
import type { AgentName } from "../../shared/agents/registry.ts";

/** One secret that an instance is given. No credential reaches a container without being in this list. */
export interface Secret {
  owner: AgentName | "github" | "configuration";
  /** For the operator: its variable, or whose login it is. */
  name: string;
  value: string;
  /** The variables that tell its client which server to use, each with the real base URL. */
  via: Variables;
  /** Servers whose clients are led to the gateway in another way. With neither these nor `via`, it goes inside. */
  origins?: readonly string[];
  /** What the gateway sends along with it. */
  headers?: Variables;
  /** The gateway takes it from this agent's shared login, and `value` only gives the placeholder its shape. */
  sharedLogin?: AgentName;
}
