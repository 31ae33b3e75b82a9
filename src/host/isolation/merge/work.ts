import { JackinError, messageOf } from "../../../shared/errors.ts";
import { cleanLine } from "../../../shared/text.ts";
import { type Git, revisions } from "../../../shared/work/git.ts";
import type { RepositoryReport } from "../../../shared/work/report.ts";
import { describeTip } from "../../../shared/work/verdict.ts";
import { type HostRepository, openBelow, openRepository } from "../host-repository.ts";
import { probe } from "../probe.ts";
import { type Checkout, readCheckouts } from "../records.ts";
import type { WorkSite } from "../site.ts";

interface Carried extends RepositoryReport {
  bundle: Buffer;
}

/** One checkout's work, as far as it crosses to the host. */
export interface Work {
  checkout: Checkout;
  host: HostRepository;
  root: Carried & { snapshot: string };
  /** Submodules, nested repositories and worktrees that hold unsaved work; `host` is the operator's own copy. */
  nested: (Carried & { host: HostRepository | undefined })[];
}

async function fetchOne(site: WorkSite, checkout: Checkout): Promise<Work> {
  const host = await openRepository(checkout.src);
  if (!host) {
    throw new JackinError("no-repository", `${checkout.src} is no longer a Git repository.`, {
      fix: `If it moved, run \`jackin hardline ${site.id}\` from its new place.`,
    });
  }
  const unreadable = (reason: string, cause?: unknown): JackinError =>
    new JackinError("work-unreadable", `The work in ${checkout.dst} cannot be read: ${cleanLine(reason, 400)}`, {
      fix:
        (cause instanceof JackinError && cause.fix) ||
        `Nothing is lost. Look at it with \`jackin hardline --shell ${site.id}\`.`,
      cause,
    });
  const { report, bundles } = await probe(site, checkout, "thin").catch((error) =>
    Promise.reject(unreadable(messageOf(error), error)),
  );
  const [root, ...others] = report.repositories.map((each, at) => ({
    ...each,
    bundle: bundles[at] ?? Buffer.alloc(0),
  }));
  if (report.problems.length > 0 || !root?.snapshot) throw unreadable(report.problems[0] ?? "it has no commits");
  const nested = await Promise.all(
    others
      .filter(({ unsaved }) => unsaved.length > 0)
      .map(async (each) => ({ ...each, host: await openBelow(checkout.src, each.path) })),
  );
  return { checkout, host, root: { ...root, snapshot: root.snapshot }, nested };
}

export function fetchWork(site: WorkSite): Promise<Work[]> {
  const checkouts = readCheckouts(site);
  if (checkouts.length === 0) {
    throw new JackinError("not-isolated", `${site.container} has no isolated checkout.`, {
      fix: "In a shared mount the work is already in your own folder: use Git there. `jackin load --isolate` makes a checkout.",
    });
  }
  return Promise.all(checkouts.map((checkout) => fetchOne(site, checkout)));
}

/** Warnings about unsaved branches and stashes that the working tree does not build on. `git` has the root's objects. */
export async function leftBehind(git: Git, { checkout, root }: Work): Promise<string[]> {
  const ids = root.unsaved.map(({ id }) => id);
  const apart = new Set(await git.lines(["rev-list", "--stdin"], revisions(ids, [root.snapshot])));
  return root.unsaved
    .filter(({ id }) => apart.has(id))
    .map((tip) => cleanLine(`Not included, as it is not checked out in ${checkout.dst}: ${describeTip(tip)}.`));
}
