import * as v from "valibot";

/** Where a container with isolated mounts finds their plan: a read-only folder that the host writes. */
export const PLAN_FOLDER = "/jackin/work";
export const PLAN_FILE = "plan.json";
/** In the instance's state folder: the operator's answer to the dirty-exit dialog, as a JSON string. */
export const EXIT_ACTION_FILE = "exit-action.json";
export const EXIT_ACTION_FORMAT = {
  name: "answer about unsaved work",
  version: 1,
  schema: v.object({ action: v.picklist(["keep", "discard"]) }),
};
/** A report lists at most this many changed files a repository, and counts the rest. */
export const LISTED_CHANGES = 500;

/** How the capsule's `work` command ends in an image without Git. */
export const NO_GIT_STATUS = 127;

export type DirtyExitPolicy = "ask" | "keep" | "discard";

const Text = v.pipe(v.string(), v.maxLength(8192));
const Count = v.pipe(v.number(), v.safeInteger(), v.minValue(0));
export const ObjectId = v.pipe(v.string(), v.regex(/^[0-9a-f]{40}(?:[0-9a-f]{24})?$/));

export const CheckoutPlan = v.object({
  dst: Text,
  /** The commit that the checkout started on. */
  base: ObjectId,
  /** The tips that came from the host, submodules' included. What they reach is not this instance's work. */
  given: v.array(ObjectId),
  /** The host's own ignore patterns. Only these and `.gitignore` files may hide an untracked file. */
  excludes: v.string(),
  /** The workspace's `copy_ignored` globs. */
  copyIgnored: v.array(Text),
  /** Tips that `jackin merge` took, so that the dialog need not ask about them. The host checks for itself. */
  merged: v.array(ObjectId),
});
export type CheckoutPlan = v.InferOutput<typeof CheckoutPlan>;

export const PLAN_FORMAT = {
  name: "plan of isolated mounts",
  version: 1,
  schema: v.object({
    checkouts: v.array(CheckoutPlan),
    /** Writable shared mounts: a push to a path in one of them outlives the container. */
    shared: v.array(Text),
  }),
};

/** A commit that holds work. `files` and `index` are made up for the report, from what is uncommitted. */
const Tip = v.object({
  kind: v.picklist(["branch", "detached", "tag", "ref", "stash", "index", "files"]),
  name: Text,
  id: ObjectId,
});
export type Tip = v.InferOutput<typeof Tip>;

const RepositoryReport = v.object({
  /** Relative to the checkout: empty for the checkout itself, else a submodule, nested repository or worktree. */
  path: Text,
  head: v.nullable(ObjectId),
  /** The working tree as a commit on `head`, or `head` itself if nothing is uncommitted. */
  snapshot: v.nullable(ObjectId),
  changed: Count,
  changes: v.pipe(v.array(v.object({ status: Text, path: Text })), v.maxLength(LISTED_CHANGES)),
  /** Commits under the unsaved branches, tags and detached HEAD. */
  unpushed: Count,
  /** What neither the host gave, nor a remote has, by ancestry or by content. */
  unsaved: v.array(Tip),
  /** The size of this repository's bundle, if one follows the report. */
  bundleBytes: Count,
});
export type RepositoryReport = v.InferOutput<typeof RepositoryReport>;

export const CheckoutReport = v.object({
  dst: Text,
  repositories: v.array(RepositoryReport),
  /** The ignored files that match `copyIgnored`. They hold secrets, so they enter no commit or bundle. */
  copies: v.array(Text),
  /** Why the report may be incomplete. */
  problems: v.array(Text),
});
export type CheckoutReport = v.InferOutput<typeof CheckoutReport>;

/** `thin` leaves out what the host gave. `whole` can be cloned on its own, unless the history is large or partial. */
export type BundleKind = "thin" | "whole";

export interface Inspection {
  report: CheckoutReport;
  /** One for each repository of the report, in its order; empty where there is nothing to carry. */
  bundles: Buffer[];
}
