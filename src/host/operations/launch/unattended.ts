import { AGENTS } from "../../../shared/agents/registry.ts";
import { CONTAINER } from "../../../shared/container/paths.ts";
import { isWithin } from "../../../shared/paths.ts";
import type { Launch } from "./launch.ts";

/** Whether the agent is to work at once with nobody there to sign it in, and has no way to a model but through us. */
export function needsCredential({ plan, manner, env }: Launch): boolean {
  if (!plan.agent || !manner.detached || manner.prompt === undefined) return false;
  const { signIn, login } = AGENTS[plan.agent];
  const cloud = signIn?.(env, { read: () => "", list: () => [] }).length === 0;
  const file = `${CONTAINER.home}/${login.folder}/${login.name}`;
  return !cloud && !plan.mounts.some(({ dst }) => isWithin(file, dst));
}
