import { JackinError } from "../../shared/errors.ts";
import { nearest } from "../../shared/nearest.ts";
import type { Config } from "../config/load.ts";
import { isFolderSelector } from "../config/selector.ts";

export const DEFAULT_ROLE = "agent-smith";
const OFFICIAL_ROLES = [DEFAULT_ROLE, "the-architect"];

export type RoleSource =
  { kind: "builtin" } | { kind: "git"; url: string; branch: string | undefined } | { kind: "folder"; path: string };

export function repositoryName(name: string): string {
  return name.startsWith("jackin-") ? name : `jackin-${name}`;
}

/** Where a role is looked for if `config.toml` does not say. */
export function conventionalUrl(selector: string): string | undefined {
  if (isFolderSelector(selector)) return undefined;
  const [namespace, name] = OFFICIAL_ROLES.includes(selector) ? ["jackin-project", selector] : selector.split("/");
  return name === undefined ? undefined : `https://github.com/${namespace}/${repositoryName(name)}.git`;
}

/** One of jackin's own roles, from its own address. The Rust jackin writes that address into `config.toml`. */
export function isOfficial(selector: string, config: Config): boolean {
  const url = config.roles[selector]?.git;
  return OFFICIAL_ROLES.includes(selector) && (url === undefined || url === conventionalUrl(selector));
}

/** The roles that can be named without further set-up, the default first. */
export function knownRoles(config: Config): string[] {
  const configured = Object.entries(config.roles).filter(([selector, { git }]) => git ?? conventionalUrl(selector));
  return [...new Set([...OFFICIAL_ROLES, ...configured.map(([selector]) => selector).sort()])];
}

export function roleSource(selector: string, config: Config, branch?: string): RoleSource {
  if (isFolderSelector(selector)) {
    if (branch === undefined) return { kind: "folder", path: selector };
    throw new JackinError("usage", "--role-branch needs a role from Git, not a folder.", {
      fix: "Check the branch out in that folder instead.",
      exit: 2,
    });
  }
  if (selector === DEFAULT_ROLE && isOfficial(selector, config) && branch === undefined) return { kind: "builtin" };
  const url = config.roles[selector]?.git ?? conventionalUrl(selector);
  if (url !== undefined) return { kind: "git", url, branch };
  const meant = nearest(selector, knownRoles(config));
  throw new JackinError("no-role", `There is no role named "${selector}".`, {
    fix: meant
      ? `Did you mean ${meant}?`
      : `Use namespace/name for GitHub, ./${selector} for a folder, or add [roles.${selector}] with git = "URL" to ${config.file.path}.`,
  });
}

/** A folder needs no grant: naming its path is the operator's own act, and nothing is downloaded. */
export function isTrusted(selector: string, config: Config): boolean {
  return isFolderSelector(selector) || isOfficial(selector, config) || config.roles[selector]?.trusted === true;
}
