import { defineCommand, formatFlag } from "../../../shared/cli/command.ts";
import { print, printJson, warn } from "../../../shared/cli/output.ts";
import { cleanText, columns } from "../../../shared/text.ts";
import { loadWorkspace } from "../../config/load.ts";
import type { Mount } from "../../config/mounts.ts";
import { effectiveSettings, globalMounts, scopesOf } from "../../config/settings.ts";
import { showPair } from "../../ports/pairs.ts";
import { DEFAULT_ROLE } from "../../roles/source.ts";
import { openConfig, printTable } from "../config/common.ts";
import { nameArgument, summaryJson } from "./common.ts";

function row({ src, dst, readonly, isolation }: Mount, from: string): string[] {
  return [src, dst, readonly ? "read-only" : "read-write", isolation, from];
}

export default defineCommand({
  args: { name: nameArgument },
  flags: { format: formatFlag },
  examples: ["jackin workspace show shop"],
  async run({ args, flags }) {
    const { paths, config } = await openConfig();
    const workspace = await loadWorkspace(paths, config, args.name, warn);
    const { allowed_roles, mounts } = workspace;
    const global = globalMounts(config).filter(
      ({ scope }) => allowed_roles.length === 0 || allowed_roles.some((role) => scopesOf(role).includes(scope)),
    );
    if (flags.format === "json") {
      const global_mounts = global.map((mount) => ({ ...mount, scope: mount.scope ?? null }));
      return printJson({ data: { ...summaryJson(workspace), mounts, global_mounts } });
    }
    const settings = effectiveSettings({ config, workspace, role: workspace.default_role ?? DEFAULT_ROLE });
    const facts = {
      Name: workspace.name,
      Workdir: workspace.workdir,
      "Allowed roles": allowed_roles.join(", ") || "any",
      "Default role": workspace.default_role,
      "Last role": workspace.last_role,
      "Default agent": workspace.default_agent,
      Profile: settings.profile,
      "Dirty exit": settings.dirtyExitPolicy,
      Env: Object.keys(workspace.env).join(", "),
      "Copy ignored": workspace.copy_ignored.join(", "),
      "Host ports": workspace.host_ports.map(showPair).join(", "),
      "Git pull": workspace.git_pull_on_entry ? "yes" : undefined,
      "Keep awake": workspace.keep_awake.enabled ? "yes" : undefined,
    };
    print(
      `${cleanText(columns(Object.entries(facts).flatMap(([label, value]) => (value ? [[label, value]] : []))))}\n`,
    );
    const rows = [
      ...mounts.map((mount) => row(mount, "workspace")),
      ...global.map((mount) => row(mount, `global ${mount.name}${mount.scope ? ` (${mount.scope})` : ""}`)),
    ];
    printTable(["Source", "Destination", "Mode", "Isolation", "From"], rows, "");
  },
});
