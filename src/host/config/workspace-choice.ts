import { existsSync, realpathSync } from "node:fs";
import { JackinError } from "../../shared/errors.ts";
import { isWithin } from "../../shared/paths.ts";
import type { Workspace } from "./load.ts";

/** The workspaces that fit `cwd` best: it is their workdir, or lies deepest below one of their sources. */
export function workspacesAt(workspaces: readonly Workspace[], cwd: string): Workspace[] {
  // The cwd is a real path, while a saved source may lead through a link, as /tmp does on macOS.
  const spellings = (src: string): string[] => (existsSync(src) ? [src, realpathSync(src)] : [src]);
  const depths = workspaces.map(({ workdir, mounts }) => {
    const around = mounts.flatMap(({ src }) => spellings(src)).filter((src) => isWithin(cwd, src));
    return Math.max(workdir === cwd ? cwd.length : 0, ...around.map((src) => src.length));
  });
  const deepest = Math.max(1, ...depths);
  return workspaces.filter((_, index) => depths[index] === deepest);
}

function allows({ allowed_roles }: Workspace, role: string): boolean {
  return allowed_roles.length === 0 || allowed_roles.includes(role);
}

export function assertRoleAllowed(workspace: Workspace, role: string): void {
  if (allows(workspace, role)) return;
  throw new JackinError("role-not-allowed", `The workspace ${workspace.name} does not allow the role ${role}.`, {
    fix: `Use one of ${workspace.allowed_roles.join(", ")}, or add it with \`jackin workspace edit --allowed-role\`.`,
  });
}

/** The role to use when none is named: the last, the default, or the only one allowed. */
export function preferredRole(workspace: Workspace): string | undefined {
  const { last_role, default_role, allowed_roles } = workspace;
  const only = allowed_roles.length === 1 ? allowed_roles[0] : undefined;
  return [last_role, default_role, only].find((role) => role !== undefined && allows(workspace, role));
}
