import { cleanLine, count } from "../text.ts";
import type { CheckoutReport, DirtyExitPolicy, RepositoryReport, Tip } from "./report.ts";

export type Verdict =
  | { kind: "saved" }
  | { kind: "unsaved"; changed: number; unpushed: number; stashes: number }
  /** Counts as unsaved. */
  | { kind: "unknown"; reason: string };

const isUncommitted = (tip: Tip): boolean => tip.kind === "files" || tip.kind === "index";
export const isCommitted = (tip: Tip): boolean => !isUncommitted(tip) && tip.kind !== "stash";

/** The report without the tips that turned out to be saved elsewhere. */
export function withoutSaved(report: CheckoutReport, saved: ReadonlySet<string>): CheckoutReport {
  const repositories = report.repositories.map((repository) => ({
    ...repository,
    unsaved: repository.unsaved.filter((tip) => !saved.has(tip.id)),
  }));
  return { ...report, repositories };
}

export function judge({ repositories, problems }: CheckoutReport): Verdict {
  if (problems[0] !== undefined) return { kind: "unknown", reason: cleanLine(problems[0], 300) };
  if (repositories.length === 0) return { kind: "unknown", reason: "no repository was found" };
  if (repositories.every(({ unsaved }) => unsaved.length === 0)) return { kind: "saved" };
  const sum = (amount: (repository: RepositoryReport) => number): number =>
    repositories.reduce((total, repository) => total + amount(repository), 0);
  return {
    kind: "unsaved",
    changed: sum(({ unsaved, changed }) => (unsaved.some(isUncommitted) ? Math.max(changed, 1) : 0)),
    unpushed: sum(({ unsaved, unpushed }) => (unsaved.some(isCommitted) ? Math.max(unpushed, 1) : 0)),
    stashes: sum(({ unsaved }) => unsaved.filter((tip) => tip.kind === "stash").length),
  };
}

/** "2 changed · 1 unpushed". */
export function describeVerdict(verdict: Verdict): string {
  if (verdict.kind === "saved") return "nothing unsaved";
  if (verdict.kind === "unknown") return `could not be checked: ${verdict.reason}`;
  const stashes = verdict.stashes > 0 ? ` · ${count(verdict.stashes, "stash", "stashes")}` : "";
  return `${verdict.changed} changed · ${verdict.unpushed} unpushed${stashes}`;
}

/** One printable line for each unsaved file, branch and stash. */
export function listUnsaved({ repositories, problems }: CheckoutReport): string[] {
  const lines = repositories.flatMap(({ path, changes, changed, unsaved }) => {
    const files = unsaved.some(isUncommitted) ? changes : [];
    const more = files.length > 0 && changed > files.length ? [`… and ${changed - files.length} more`] : [];
    return [
      ...unsaved.filter((tip) => tip.kind !== "files").map((tip) => describeTip(tip) + (path && ` in ${path}`)),
      ...files.map((change) => `${change.status.padEnd(2)} ${path && `${path}/`}${change.path}`),
      ...more,
    ];
  });
  return [...problems, ...lines].map((line) => cleanLine(line, 300));
}

export function describeTip({ kind, name, id }: Tip): string {
  if (kind === "detached") return `detached HEAD at ${id.slice(0, 7)}`;
  if (kind === "index") return "staged changes";
  return kind === "stash" ? `stash@{${name}}` : `${kind} ${name}`;
}

/** What becomes of unsaved work. The answer comes from the container, so it counts only where it was asked for. */
export function exitAction(policy: DirtyExitPolicy, answer: unknown): "keep" | "discard" {
  if (policy !== "ask") return policy;
  return answer === "discard" ? "discard" : "keep";
}
