import { cleanLine } from "../../../shared/text.ts";

export interface TitleContext {
  /** Only a branch other than the default one. */
  readonly branch?: string | undefined;
  readonly pullRequest?: { readonly number: number; readonly title: string } | undefined;
}

const MOST_CHARACTERS = 180;

/** The outer terminal's title: the workdir's name, then the pull request or else the branch. */
export function outerTitle(workdir: string, { branch, pullRequest }: TitleContext): string {
  const workspace = workdir.split("/").findLast(Boolean) ?? "jackin";
  const context = pullRequest ? [`PR #${pullRequest.number}`, pullRequest.title] : [branch ?? ""];
  const parts = [workspace, ...context].map((part) => cleanLine(part)).filter(Boolean);
  return cleanLine(parts.join(" · "), MOST_CHARACTERS);
}
