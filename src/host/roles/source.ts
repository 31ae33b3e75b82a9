import { JackinError } from "../../shared/errors.ts";
import { nearest } from "../../shared/nearest.ts";
import type { Config } from "../config/load.ts";
import { isFolderSelector } from "../config/selector.ts";

export const DEFAULT_ROLE = "agent-smith";
/** The role that a project's devcontainer.json describes. */
export const DEVCONTAINER = "devcontainer";
const OFFICIAL_ROLES = [DEFAULT_ROLE, "the-architect"];

export type RoleSource =
  | { kind: "builtin" }
  | { kind: "devcontainer" }
  | { kind: "git"; url: string; branch: string | undefined }
  | { kind: "folder"; path: string };

/** What trust in a project's devcontainer is recorded under. */
export function devcontainerOrigin(directory: string): string {
  return `${DEVCONTAINER}:${directory}`;
}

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
  const devcontainer = selector === DEVCONTAINER && config.roles[selector]?.git === undefined;
  if (isFolderSelector(selector) || devcontainer) {
    if (branch === undefined) return devcontainer ? { kind: "devcontainer" } : { kind: "folder", path: selector };
    throw new JackinError("usage", "--role-branch needs a role from Git, not a folder.", {
      fix: "Check the branch out in that folder instead.",
      exit: 2,
    });
  }
  if (selector === DEFAULT_ROLE && isOfficial(selector, config) && branch === undefined) return { kind: "builtin" };
  const url = config.roles[selector]?.git ?? conventionalUrl(selector);
  if (url !== undefined) return { kind: "git", url, branch };
  const meant = nearest(selector, [...knownRoles(config), DEVCONTAINER]);
  throw new JackinError("no-role", `There is no role named "${selector}".`, {
    fix: meant
      ? `Did you mean ${meant}?`
      : `Use namespace/name for GitHub, ./${selector} for a folder, or add [roles.${selector}] with git = "URL" to ${config.file.path}.`,
  });
}

/** For a role that is built in or comes from Git. Trust in any other is bound to its files. */
export function isTrusted(selector: string, config: Config): boolean {
  return isOfficial(selector, config) || config.roles[selector]?.trusted === true;
}
