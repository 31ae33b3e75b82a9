import { existsSync } from "node:fs";
import { join } from "node:path";
import { note, warn } from "../../../shared/cli/output.ts";
import { codeOf } from "../../../shared/errors.ts";
import { count } from "../../../shared/text.ts";
import type { Paths } from "../../system/paths.ts";
import { select } from "../../terminal/prompts.ts";
import { nameFor } from "../site.ts";
import { type Change, compareScans } from "./compare.ts";
import { type Fact, scanFolder } from "./scan.ts";
import { undoChange } from "./undo.ts";
import { changesIn, type Finding, findingsOf, listWatches, updateWatch, type Watch } from "./watch.ts";

const SHOWN = 40;

type Answer = "undo" | "accept" | "later";

function listing(root: string, findings: readonly Finding[]): string {
  const lines = findings.slice(0, SHOWN).map(({ path, detail }) => `${path.replace(`${root}/`, "")}: ${detail}`);
  if (findings.length > SHOWN)
    lines.push(`… and ${findings.length - SHOWN} more; \`jackin status --format json\` lists all.`);
  return lines.join("\n");
}

function report(headline: string, root: string, findings: readonly Finding[]): void {
  warn(headline);
  note(listing(root, findings).replace(/^/gm, "  "));
}

function ask(headline: string, root: string, findings: readonly Finding[]): Promise<Answer> {
  const options = [
    { label: "Undo", hint: "nothing is deleted", value: "undo" },
    { label: "Keep", hint: "they are mine, or I trust them", value: "accept" },
    { label: "Decide later", value: "later" },
  ] as const;
  const message = `Undo ${findings.length === 1 ? "this change" : `these ${findings.length} changes`}?`;
  return select<Answer>({ message, detail: `${headline}\n\n${listing(root, findings)}`, options }).catch((error) => {
    // Cleanup goes on after Esc, and the changes are reported again.
    if (codeOf(error) === "cancelled") return "later";
    throw error;
  });
}

/** Undoes every change, and returns what is left to report. */
export function undoChanges(paths: Paths, watch: Watch): { left: Change[]; backup: string } {
  const backup = join(paths.root, "undone", `${nameFor(watch.root)}-${Date.now()}`);
  // Twice, since undoing a link or an include can uncover a change that it hid.
  for (let round = 0; round < 2; round++) {
    for (const change of changesIn(paths, watch)) undoChange(watch.root, change, backup);
  }
  return { left: changesIn(paths, watch), backup };
}

/** `baseline` is the very scan that the operator saw, so that nothing planted since is accepted with it. */
function settle(paths: Paths, root: string, baseline?: Fact[]): Promise<void> {
  return updateWatch(paths, root, (watch) => watch && { ...watch, ended: [], baseline: baseline ?? watch.baseline });
}

async function reviewOne(paths: Paths, watch: Watch, interactive: boolean): Promise<Finding[]> {
  const { root } = watch;
  const scan = scanFolder(root, paths.userHome);
  const changes = compareScans(watch.baseline, scan);
  const findings = findingsOf(root, changes);
  if (findings.length === 0) {
    if (watch.ended.length > 0) await settle(paths, root);
    return [];
  }
  const headline = `While an agent could write ${root}, it changed in ways that can make Git run commands on this machine:`;
  report(headline, root, findings);
  const answer = interactive ? await ask(headline, root, findings) : "later";
  if (answer === "later") {
    note("Before you run Git there, run `jackin status` in a terminal to undo or keep them.");
    return findings;
  }
  if (answer === "accept") {
    await settle(paths, root, scan);
    return [];
  }
  const { left, backup } = undoChanges(paths, watch);
  const stubborn = findingsOf(root, left);
  if (stubborn.length > 0) {
    report(`${count(stubborn.length, "change")} could not be undone:`, root, stubborn);
    return stubborn;
  }
  const replaced = existsSync(backup) ? ` Replaced files are in ${backup}.` : "";
  const renamed = changes.some(({ undo }) => undo === "disable")
    ? " A new repository's files were renamed to *.disabled."
    : "";
  note(`Undone.${replaced}${renamed}`);
  await settle(paths, root);
  return [];
}

interface ReviewOptions {
  paths: Paths;
  /** The instances whose shared mounts to review. Default: all, those that are gone included. */
  ids?: readonly string[] | undefined;
  interactive: boolean;
}

/** Reports planted Git settings on stderr and offers to undo them. Returns those that are still there undecided. */
export async function reviewShared({ paths, ids, interactive }: ReviewOptions): Promise<Finding[]> {
  const findings: Finding[][] = [];
  for (const watch of listWatches(paths)) {
    const wanted = !ids || [...watch.instances, ...watch.ended].some((id) => ids.includes(id));
    if (wanted) findings.push(await reviewOne(paths, watch, interactive));
  }
  return findings.flat();
}
