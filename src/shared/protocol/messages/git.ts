import * as v from "valibot";
import { defineCall, defineEvent } from "../define.ts";
import { cleanedLine } from "../fields.ts";

const Line = cleanedLine(500);
const WebUrl = v.pipe(v.string(), v.maxLength(2048), v.regex(/^https?:\/\/[\x21-\x7e]+$/));

export const Checks = v.object({
  state: v.picklist(["none", "failing", "cancelled", "pending", "passing"]),
  /** As the dialog shows it: `failing (1 fail, 4 pass, 0 pending)`. */
  summary: Line,
  /** The most urgent check's page. */
  url: WebUrl,
  failingCheck: v.optional(Line),
});
export type Checks = v.InferOutput<typeof Checks>;

export const PullRequest = v.object({
  number: v.pipe(v.number(), v.safeInteger()),
  title: Line,
  url: WebUrl,
  isDraft: v.boolean(),
  checks: v.optional(Checks),
});
export type PullRequest = v.InferOutput<typeof PullRequest>;

export const GitContext = v.object({
  /** Absent outside a repository and on a detached HEAD. */
  branch: v.optional(Line),
  pullRequest: v.optional(PullRequest),
  /** `gh` is at work on a branch of which nothing is known yet, or on the operator's request. */
  resolving: v.boolean(),
  /** Why the last lookup fell short, with the fix. */
  problem: v.optional(Line),
});
export type GitContext = v.InferOutput<typeof GitContext>;

/** The workdir's branch and pull request. With `wait`, the answer waits for `gh` where the cache is stale. */
export const ReadGitContext = defineCall("git.context", v.object({ wait: v.boolean() }), GitContext);

const Count = v.pipe(v.number(), v.safeInteger(), v.minValue(0));
const ChangedLines = v.object({ added: Count, deleted: Count });
export type ChangedLines = v.InferOutput<typeof ChangedLines>;

/** The two events below follow on this connection: first with what is known now, then at each change. */
export const WatchGit = defineCall("git.watch", v.object({}), v.object({}));

export const GitChanged = defineEvent("git.changed", GitContext);

/** The instance's work so far, uncommitted and untracked files included. Null where there is no repository. */
export const LinesChanged = defineEvent("git.lines", v.nullable(ChangedLines));
