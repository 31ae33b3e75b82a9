import type { Published } from "../../shared/container/status-file.ts";
import type { Link } from "../../shared/protocol/link.ts";
import { type Checks, type GitContext, ReadGitContext } from "../../shared/protocol/messages/git.ts";
import { cleanLine } from "../../shared/text.ts";
import type { Manifest } from "../instances/manifest.ts";
import type { Host } from "./host.ts";
import { askDaemon } from "./observe.ts";

const LOOKUP_MS = 15_000;
const CI_STATUS = {
  none: "—",
  passing: "passing",
  pending: "pending",
  failing: "failing",
  cancelled: "failing",
} satisfies Record<Checks["state"], string>;

interface GitStatus {
  branch: string | null;
  pull_request: {
    number: number;
    title: string;
    url: string;
    ci_status: string;
    ci_failing_check: string | null;
  } | null;
}

/** Of a running instance. Its daemon runs Git and `gh`, since the agent can write the repository's configuration. */
export async function gitContext(host: Host, instance: Manifest, published: Published | undefined): Promise<GitStatus> {
  const ask = (link: Link): Promise<GitContext> => link.call(ReadGitContext, { wait: true }, { timeoutMs: LOOKUP_MS });
  // `status` starts no exec, so without a socket it shows what the daemon last published.
  const context = instance.runtime?.transport === "socket" ? await askDaemon(host, instance, ask) : published?.git;
  const branch = context?.branch ?? null;
  if (!context?.pullRequest) return { branch, pull_request: null };
  const { number, title, url, checks } = context.pullRequest;
  const ci = { ci_status: CI_STATUS[checks?.state ?? "none"], ci_failing_check: checks?.failingCheck ?? null };
  return { branch, pull_request: { number, title, url, ...ci } };
}

export interface AgentRow {
  codename: string;
  agent: string | null;
  provider: null;
  started_at: string | null;
  exited_at: string | null;
  status: "active" | "exited";
  is_self: false;
}

/** Every tab that a running instance has had. */
export function agentRows(published: Published | undefined): AgentRow[] {
  return (published?.records ?? []).map(({ codename, agent, startedAt, exitedAt }) => ({
    codename: cleanLine(codename, 64),
    agent: agent && cleanLine(agent, 64),
    provider: null,
    started_at: new Date(startedAt).toJSON(),
    exited_at: exitedAt === null ? null : new Date(exitedAt).toJSON(),
    status: exitedAt === null ? "active" : "exited",
    is_self: false,
  }));
}
