import { existsSync, readdirSync } from "node:fs";
import { dirname, join, relative, resolve } from "node:path";
import { messageOf } from "../../shared/errors.ts";
import { readText } from "../../shared/files.ts";
import { cleanLine } from "../../shared/text.ts";
import { configOf, Git, type Layout, layoutOf, revisions, Shadow, UNCONFIGURED } from "../../shared/work/git.ts";
import { unsavedTips } from "../../shared/work/landed.ts";
import {
  type BundleKind,
  type CheckoutPlan,
  type CheckoutReport,
  type Inspection,
  LISTED_CHANGES,
  type Tip,
} from "../../shared/work/report.ts";
import { isCommitted } from "../../shared/work/verdict.ts";
import { makeBundle } from "./bundle.ts";
import { takeSnapshot } from "./snapshot.ts";
import { lastingRemotes, readRefs, withDownloadsSaved } from "./tips.ts";

const MAX_REPOSITORIES = 1000;

interface Place {
  gitDir: string;
  /** Absent where only the Git folder is left, as after `git submodule deinit`. */
  workTree?: string;
  /** It lies in an ignored folder, where package managers put their clones. */
  ignored?: boolean;
}

const checkedOutAt = (workTree: string): Place => ({ gitDir: join(workTree, ".git"), workTree });

function subfolders(folder: string): string[] {
  const entries = existsSync(folder) ? readdirSync(folder, { withFileTypes: true }) : [];
  return entries.filter((entry) => entry.isDirectory()).map((entry) => join(folder, entry.name));
}

function moduleFolders(folder: string): string[] {
  return subfolders(folder).flatMap((path) => (existsSync(join(path, "HEAD")) ? [path] : moduleFolders(path)));
}

/** Linked worktrees and submodules, as the Git folder knows them. */
function registered({ gitDir }: Layout): Place[] {
  const worktrees = subfolders(join(gitDir, "worktrees")).map((folder) => {
    const pointer = resolve(folder, readText(join(folder, "gitdir"))?.trim() ?? "none");
    return existsSync(pointer) ? { gitDir: folder, workTree: dirname(pointer) } : { gitDir: folder };
  });
  return [...worktrees, ...moduleFolders(join(gitDir, "modules")).map((folder) => ({ gitDir: folder }))];
}

/**
 * Finds all the work in one isolated checkout. It judges through a shadow repository, so that nothing in the
 * checkout's config, ignore files or index flags can hide any, and it writes nothing there.
 */
export async function inspectCheckout(
  plan: CheckoutPlan,
  shared: readonly string[],
  bundle?: BundleKind,
): Promise<Inspection> {
  const report: CheckoutReport = { dst: plan.dst, repositories: [], copies: [], problems: [] };
  const bundles: Buffer[] = [];
  const seen = new Set<string>();

  async function visit({ gitDir, workTree, ignored }: Place, path: string): Promise<Place[]> {
    // The explicit work tree overrides a `core.worktree` that is stale or misleading.
    const real = new Git("/", { env: { GIT_DIR: gitDir, GIT_WORK_TREE: workTree ?? gitDir, ...UNCONFIGURED } });
    const layout = await layoutOf(real);
    if (seen.has(layout.gitDir)) return [];
    seen.add(layout.gitDir);
    const config = await configOf(real);
    const refs = await readRefs(real, layout, lastingRemotes(config, workTree ?? gitDir, shared));
    const { head, tips, pushed } = ignored ? withDownloadsSaved(refs, layout) : refs;
    using shadow = new Shadow(layout);
    const filtered =
      [...config.keys()].some((key) => key.startsWith("filter.")) ||
      existsSync(join(layout.commonDir, "lfs/objects")) ||
      existsSync(join(layout.commonDir, "info/attributes"));
    const sparse = config.get("core.sparsecheckout") === "true";
    const { excludes } = plan;
    const copyIgnored = path === "" ? plan.copyIgnored : [];
    const snapshot =
      workTree === undefined
        ? undefined
        : await takeSnapshot(shadow, layout, { path: workTree, head, excludes, copyIgnored, sparse, filtered });
    report.copies = report.copies.concat(snapshot?.copies ?? []);
    const uncommitted = (["index", "files"] as const).flatMap((kind): Tip[] =>
      snapshot?.[kind] ? [{ kind, name: "", id: snapshot[kind] }] : [],
    );
    const given = await shadow.git.present(plan.given);
    const unsaved = [...(await unsavedTips(shadow.git, tips, { safe: pushed, given })), ...uncommitted];
    const unpushed = unsaved.filter(isCommitted).map((tip) => tip.id);
    const latest = snapshot?.files ?? head;
    const contents = { tips: [...tips, ...uncommitted], head: latest, given };
    // Only the checkout itself is compared and merged, so the others are carried only to save them.
    const carried =
      bundle && (path === "" || unsaved.length > 0)
        ? await makeBundle(shadow, layout, bundle, contents)
        : Buffer.alloc(0);
    report.repositories.push({
      path,
      head,
      snapshot: latest,
      changed: snapshot?.changes.length ?? 0,
      changes: snapshot?.changes.slice(0, LISTED_CHANGES) ?? [],
      unpushed:
        unpushed.length === 0
          ? 0
          : Number(
              await shadow.git.text(["rev-list", "--count", "--stdin"], revisions(unpushed, [...pushed, ...given])),
            ),
      unsaved,
      bundleBytes: carried.length,
    });
    bundles.push(carried);
    // Checked-out ones first, so that a submodule is seen with its files and not as a bare folder.
    return [
      ...(snapshot?.nested.map((folder) => ({ ...checkedOutAt(folder), ignored })) ?? []),
      ...(snapshot?.ignoredNested.map((folder) => ({ ...checkedOutAt(folder), ignored: true })) ?? []),
      ...registered(layout),
    ];
  }

  const queue = [checkedOutAt(plan.dst)];
  for (const [index, place] of queue.entries()) {
    const path = relative(plan.dst, place.workTree ?? place.gitDir);
    if (index === MAX_REPOSITORIES) {
      report.problems.push(`it holds more than ${MAX_REPOSITORIES} repositories`);
      break;
    }
    try {
      queue.push(...(await visit(place, path)));
    } catch (error) {
      report.problems.push(cleanLine(`${path && `${path}: `}${messageOf(error)}`, 500));
    }
  }
  return { report, bundles };
}
