import { mkdirSync, renameSync, writeFileSync } from "node:fs";
import { dirname, join, relative } from "node:path";
import { JackinError } from "../../shared/errors.ts";
import { isWithin } from "../../shared/paths.ts";
import { cleanLine, count } from "../../shared/text.ts";
import { listIgnored } from "../../shared/work/git.ts";
import type { Stage } from "../cockpit/progress.ts";
import { select } from "../terminal/prompts.ts";
import { removeTree } from "../untrusted/files.ts";
import { copyFiles, hostExcludes, listEdits } from "./carry.ts";
import { refuseLfs, type Source, sharedPaths } from "./checks.ts";
import { cloneRepository, cloneSubmodules, draftGit } from "./clone.ts";
import { type Checkout, updateRecords } from "./records.ts";
import { nameFor, type OperatorMount, type Site, scratchBranch, workPath } from "./site.ts";

export interface MountRequest {
  /** All the operator's mounts, shared ones too. */
  mounts: readonly OperatorMount[];
  /** Leave uncommitted edits on the host, without asking. */
  force: boolean;
  /** Copy uncommitted edits, without asking. */
  carry?: boolean;
  /** Globs of ignored files to copy, such as `.env`. */
  copyIgnored: readonly string[];
  interactive: boolean;
}

const SHOWN_EDITS = 5;

async function shouldCarry(src: string, edits: readonly string[], request: MountRequest): Promise<boolean> {
  if (edits.length === 0 || request.carry || request.force) return request.carry ?? false;
  const message = `${src} has ${count(edits.length, "uncommitted file")}.`;
  const shown = edits.slice(0, SHOWN_EDITS).map((path) => cleanLine(path, 100));
  const detail = [...shown, ...(edits.length > SHOWN_EDITS ? ["…"] : [])].join("\n");
  if (!request.interactive) {
    throw new JackinError("uncommitted-edits", message, {
      detail,
      fix: "Add --carry to copy them into the isolated checkout, or --force to start from the last commit.",
    });
  }
  const options = [
    { label: "Carry them into the isolated checkout", hint: "the host keeps its copy", value: true },
    { label: "Start from the last commit", value: false },
  ];
  return select({ message, detail, options });
}

/** An ignore pattern for exactly this path. */
const exactly = (path: string): string => `/${path.replace(/[\\*?[ ]/g, "\\$&").replaceAll("\n", "?")}\n`;

/** Builds a private repository aside and moves it into place last, so that a killed launch leaves no half of one. */
export async function createCheckout(
  site: Site,
  mount: OperatorMount,
  source: Source,
  request: MountRequest,
  stage: Stage,
): Promise<void> {
  const { src, dst } = mount;
  const mode = mount.isolation === "worktree" ? "worktree" : "clone";
  const branch = mode === "worktree" ? scratchBranch(site) : source.branch;
  // A Git that outlived a killed launch may still be writing to an earlier draft.
  const draft = workPath(site, "drafts", crypto.randomUUID());
  mkdirSync(draft, { recursive: true });
  stage.update(`Cloning ${src}`);
  const cloning = cloneRepository(source, draft, { commit: source.head, branch });
  try {
    const [tips, edits, ignored, patterns] = await Promise.all([
      cloning,
      listEdits(source),
      listIgnored(source.git, request.copyIgnored),
      hostExcludes(source, site.paths.userHome),
      refuseLfs(source),
    ]);
    const carry = await shouldCarry(src, edits, request);
    const given = [
      ...new Set(tips.concat(await cloneSubmodules(source, draft, { carry, warn: (text) => stage.warn(text) }))),
    ];
    copyFiles(src, draft, carry ? edits.concat(ignored) : ignored);
    const mountPoints = request.mounts.filter((other) => other !== mount && isWithin(other.dst, dst));
    // A copied secret stays ignored even if the rule that ignores it is not committed yet.
    const copied = ignored.length > 0 ? await notIgnored(source, draft, ignored) : [];
    const excludes =
      patterns + [...mountPoints.map((other) => relative(dst, other.dst)), ...copied].map(exactly).join("");
    writeFileSync(join(draft, ".git/info/exclude"), excludes);

    const folder = workPath(site, "checkouts", nameFor(dst));
    const checkout: Checkout = {
      dst,
      src,
      mode,
      folder,
      branch,
      base: source.head,
      given,
      excludes,
      copyIgnored: [...request.copyIgnored],
      merged: [],
      fetched: null,
    };
    await updateRecords(site, ({ checkouts }) => ({
      shared: sharedPaths(request.mounts),
      checkouts: [...checkouts.filter((other) => other.dst !== dst), checkout],
    }));
    mkdirSync(dirname(folder), { recursive: true });
    renameSync(draft, folder);
  } catch (error) {
    await Promise.allSettled([cloning]);
    await removeTree(draft);
    throw error;
  }
}

async function notIgnored(source: Source, draft: string, paths: readonly string[]): Promise<string[]> {
  const untracked = new Set(await draftGit(source, draft).fields(["ls-files", "-z", "--others", "--exclude-standard"]));
  return paths.filter((path) => untracked.has(path));
}
