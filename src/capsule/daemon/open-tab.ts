import type * as v from "valibot";
import { JackinError } from "../../shared/errors.ts";
import type { NewSession } from "../../shared/protocol/messages/sessions.ts";
import { cleanLine } from "../../shared/text.ts";
import type { Pane } from "../panes/pane.ts";
import type { SpawnRequest } from "../panes/sessions.ts";

type TabRequest = Omit<v.InferOutput<typeof NewSession.params>, "focus">;
export type OpenTab = (request: TabRequest, focus: boolean) => Pane;

const OVERRIDABLE = new Set([
  "GIT_AUTHOR_NAME",
  "GIT_AUTHOR_EMAIL",
  "GH_TOKEN",
  "JACKIN_GIT_COAUTHOR_TRAILER",
  "JACKIN_GIT_DCO",
  "TZ",
  "ANTHROPIC_AUTH_TOKEN",
  "ANTHROPIC_BASE_URL",
  "ANTHROPIC_DEFAULT_OPUS_MODEL",
  "ANTHROPIC_DEFAULT_SONNET_MODEL",
  "ANTHROPIC_DEFAULT_HAIKU_MODEL",
  "API_TIMEOUT_MS",
  "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC",
  "MINIMAX_API_KEY",
  "KIMI_CODE_API_KEY",
  "JACKIN_CODEX_PROFILE",
]);

/** What a client asked for, as the supervisor takes it. */
export function spawnRequest({ program, env }: TabRequest): SpawnRequest {
  const refused = Object.keys(env ?? {}).find((name) => !OVERRIDABLE.has(name));
  if (refused !== undefined) {
    throw new JackinError("env-not-allowed", `A client may not set ${cleanLine(refused, 64)} for a session.`, {
      fix: "Set it in the workspace's environment, and load the instance again.",
    });
  }
  if (program.kind !== "agent") return { ...program, env };
  const { kind, agent, ...start } = program;
  return { kind, agent, start, env };
}
