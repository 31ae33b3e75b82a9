import type { AgentName } from "../../shared/agents/registry.ts";

/** One secret that an instance is given. No credential reaches a container without being in this list. */
export interface Secret {
  owner: AgentName | "github";
  value: string;
  /** The only hosts that should ever receive it. */
  hosts: readonly string[];
  place: { kind: "variable"; name: string } | { kind: "login-file" };
}
