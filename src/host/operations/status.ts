import * as v from "valibot";
import { ListAgents } from "../../shared/protocol/messages/sessions.ts";
import { cleanLine } from "../../shared/text.ts";
import { capsuleCommand } from "../images/capsule.ts";
import type { Manifest } from "../instances/manifest.ts";
import type { Host } from "./host.ts";
import { askDaemon } from "./observe.ts";

const LOOKUP_MS = 10_000;
const Line = v.pipe(
  v.string(),
  v.transform((text) => cleanLine(text, 500)),
);

// A check run has `status` and `conclusion`; a commit status has `context` and `state`.
const Check = v.object({
  name: v.optional(Line),
  context: v.optional(Line),
  conclusion: v.nullish(v.string()),
  state: v.optional(v.string()),
});
const PullRequestReply = v.pipe(
  v.string(),
  v.parseJson(),
  v.object({ number: v.number(), title: Line, url: Line, statusCheckRollup: v.nullish(v.array(Check), []) }),
);

const PASSED = ["SUCCESS", "NEUTRAL", "SKIPPED"];
const UNDECIDED = ["", "PENDING", "EXPECTED", "STALE"];

export interface PullRequest {
  number: number;
  title: string;
  url: string;
  ci_status: "passing" | "pending" | "failing" | "—";
  ci_failing_check: string | null;
}

export function parsePullRequest(reply: string): PullRequest | null {
  const parsed = v.safeParse(PullRequestReply, reply);
  if (!parsed.success) return null;
  const { statusCheckRollup: checks, ...pull } = parsed.output;
  const result = (check: (typeof checks)[number]): string => check.conclusion || check.state || "";
  const open = checks.filter((check) => !PASSED.includes(result(check)));
  const failed = open.find((check) => !UNDECIDED.includes(result(check)));
  if (failed) return { ...pull, ci_status: "failing", ci_failing_check: failed.name ?? failed.context ?? null };
  return {
    ...pull,
    ci_status: open.length > 0 ? "pending" : checks.length > 0 ? "passing" : "—",
    ci_failing_check: null,
  };
}

/** Git and `gh` run inside, since the agent can write the repository's configuration. */
async function inside({ engine }: Host, { container }: Manifest, argv: string[]): Promise<string> {
  const command = capsuleCommand("enter", "--", ...argv);
  const options = { command, maxBytes: 1024 * 1024, signal: AbortSignal.timeout(LOOKUP_MS) };
  const output = await engine.run(container, options).catch(() => undefined);
  return output?.code === 0 ? output.stdout.toString() : "";
}

/** Of a running instance. */
export async function gitContext(
  host: Host,
  instance: Manifest,
): Promise<{ branch: string | null; pull_request: PullRequest | null }> {
  const [branch, pull] = await Promise.all([
    inside(host, instance, ["git", "branch", "--show-current"]),
    inside(host, instance, ["gh", "pr", "view", "--json", "number,title,url,statusCheckRollup"]),
  ]);
  return { branch: cleanLine(branch, 255) || null, pull_request: parsePullRequest(pull) };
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
export async function agentRows(host: Host, instance: Manifest): Promise<AgentRow[]> {
  const reply = await askDaemon(host, instance, (link, options) => link.call(ListAgents, {}, options));
  return (reply?.records ?? []).map(({ codename, agent, startedAt, exitedAt }) => ({
    codename: cleanLine(codename, 64),
    agent: agent && cleanLine(agent, 64),
    provider: null,
    started_at: new Date(startedAt).toJSON(),
    exited_at: exitedAt === null ? null : new Date(exitedAt).toJSON(),
    status: exitedAt === null ? "active" : "exited",
    is_self: false,
  }));
}
