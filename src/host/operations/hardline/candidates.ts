import { JackinError } from "../../../shared/errors.ts";
import { columns } from "../../../shared/text.ts";
import { loadConfig, loadWorkspaces } from "../../config/load.ts";
import { workspacesAt } from "../../config/workspace-choice.ts";
import type { Manifest } from "../../instances/manifest.ts";
import { instancesAt } from "../../instances/selector.ts";
import type { Host } from "../host.ts";
import { projectLabel } from "../select.ts";

const LISTED = 10;

async function workspacesAround({ paths }: Host, cwd: string): Promise<string[]> {
  const quiet = (): void => undefined;
  const { workspaces } = await loadWorkspaces(paths, await loadConfig(paths, quiet), quiet);
  return workspacesAt(workspaces, cwd).map(({ name }) => name);
}

/** The instances of the saved workspace or ad-hoc directory that `cwd` is in. At least one. */
export async function candidatesAt(host: Host, open: readonly Manifest[], cwd: string): Promise<Manifest[]> {
  const saved = open.some(({ workspace }) => workspace !== null)
    ? await workspacesAround(host, cwd).catch(() => [])
    : [];
  const candidates = instancesAt(open, cwd, saved);
  if (candidates.length > 0) return candidates;
  const rows = open.slice(0, LISTED).map((instance) => [instance.id, instance.role.name, projectLabel(instance)]);
  throw new JackinError("no-instance", `There is nothing to reconnect to in ${cwd}.`, {
    detail: rows.length > 0 ? columns(rows) : undefined,
    fix: `Use \`jackin load\` to start an instance${rows.length > 0 ? ", or `jackin hardline ID` for one elsewhere" : ""}.`,
  });
}
