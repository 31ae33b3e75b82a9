import * as v from "valibot";
import { cleanLine } from "../../text.ts";
import { defineCall } from "../define.ts";

const Line = v.pipe(
  v.string(),
  v.transform((text) => cleanLine(text, 500)),
);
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
