import * as v from "valibot";
import { codeOf, JackinError } from "../../shared/errors.ts";
import { jsonText } from "../../shared/json.ts";
import { type RunResult, run } from "../../shared/process.ts";
import { Checks, PullRequest } from "../../shared/protocol/messages/git.ts";
import { cleanLine } from "../../shared/text.ts";

const TIMEOUT_MS = 8000;
const MAX_OUTPUT = 1024 * 1024;
const SIGNED_OUT = 4;
const ENV = {
  GH_PROMPT_DISABLED: "1",
  GH_NO_UPDATE_NOTIFIER: "1",
  NO_COLOR: "1",
  GH_FORCE_TTY: undefined,
  CLICOLOR_FORCE: undefined,
};
/** From the most urgent. */
const BUCKETS = ["fail", "cancel", "pending", "pass", "skipping"];

const Check = v.object({ name: v.string(), bucket: v.string(), link: v.string() });
type Check = v.InferOutput<typeof Check>;

function explain({ code, stderr, timedOut }: RunResult): JackinError {
  if (timedOut) return new JackinError("gh-slow", "gh did not answer within 8 s.", { fix: "Check the network." });
  if (/rate limit/i.test(stderr)) {
    return new JackinError("gh-rate-limited", "GitHub's rate limit is used up.", {
      fix: "Lookups resume in 5 minutes.",
    });
  }
  if (/no git remotes|none of the git remotes/i.test(stderr))
    return new JackinError("gh-no-remote", "No remote of this repository is on GitHub.");
  if (code === SIGNED_OUT || /HTTP 401|gh auth login/.test(stderr)) {
    return new JackinError("gh-signed-out", "gh is not signed in.", {
      fix: "Run `gh auth login` in a pane, or on the host before `jackin load`.",
    });
  }
  return new JackinError("gh-failed", `gh failed: ${cleanLine(stderr, 300) || "its answer could not be read."}`);
}

async function gh(cwd: string, args: string[]): Promise<RunResult> {
  try {
    return await run(["gh", ...args], { cwd, env: ENV, timeoutMs: TIMEOUT_MS, maxBytes: MAX_OUTPUT });
  } catch (error) {
    if (codeOf(error) !== "missing-program") throw error;
    throw new JackinError("gh-missing", "gh is not installed in this container.", {
      fix: "Add it to the role's image.",
    });
  }
}

function list<Schema extends v.GenericSchema>(schema: Schema, result: RunResult): v.InferOutput<Schema>[] {
  const parsed = v.safeParse(jsonText(v.array(schema)), result.stdout);
  if (!parsed.success) throw explain(result);
  return parsed.output;
}

/** The open pull request of a branch, without its checks. Throws why `gh` could not tell. */
export async function findPullRequest(cwd: string, branch: string): Promise<PullRequest | undefined> {
  const fields = "--json=number,title,url,isDraft";
  return list(PullRequest, await gh(cwd, ["pr", "list", `--head=${branch}`, "--state=open", "--limit=1", fields]))[0];
}

async function listChecks(cwd: string, url: string): Promise<Check[]> {
  let result = await gh(cwd, ["pr", "checks", url, "--json=bucket,link,name"]);
  // Before 2.50, as in Debian 13, gh prints checks only as columns: name, bucket, time, link.
  const columns = result.stderr.includes("unknown flag");
  if (columns) result = await gh(cwd, ["pr", "checks", url]);
  if (result.stderr.includes("no checks reported")) return [];
  if (!columns || !result.stdout) return list(Check, result);
  const rows = result.stdout
    .trimEnd()
    .split("\n")
    .map((line) => line.split("\t"));
  return rows.map(([name = "", bucket = "", , link = ""]) => ({ name, bucket, link }));
}

export function summarise(checks: readonly Check[], pullRequestUrl: string): Checks {
  const byBucket = BUCKETS.map((bucket) => checks.filter((check) => check.bucket === bucket));
  const [fail = 0, cancel = 0, pending = 0, pass = 0] = byBucket.map(({ length }) => length);
  const url = byBucket.flat().find(({ link }) => v.is(Checks.entries.url, link))?.link ?? `${pullRequestUrl}/checks`;
  const others = `${pass} pass, ${pending} pending`;
  if (checks.length === 0) return { state: "none", summary: "(none)", url };
  if (fail > 0)
    return {
      state: "failing",
      summary: `failing (${fail} fail, ${others})`,
      url,
      failingCheck: cleanLine(byBucket[0]?.[0]?.name ?? ""),
    };
  if (cancel > 0) return { state: "cancelled", summary: `cancelled (${cancel} cancel, ${others})`, url };
  if (pending > 0) return { state: "pending", summary: `pending (${pending} pending, ${pass} pass)`, url };
  return { state: "passing", summary: `passing (${pass}/${checks.length})`, url };
}

export async function readChecks(cwd: string, pullRequestUrl: string): Promise<Checks> {
  return summarise(await listChecks(cwd, pullRequestUrl), pullRequestUrl);
}
