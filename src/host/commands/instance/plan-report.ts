import { cleanLine, columns } from "../../../shared/text.ts";
import { describeMount } from "../../config/mounts.ts";
import type { Plan } from "../../operations/launch/plan.ts";
import { showPair } from "../../ports/pairs.ts";
import type { Report } from "./status-report.ts";

/** What `load --dry-run` shows. */
export function planReport({ project, role, agent, settings, mounts }: Plan, rebuild: boolean): Report {
  const branch = role.source.kind === "git" ? (role.source.branch ?? null) : null;
  const workspace = project.workspace?.name ?? project.directory;
  const rows = [
    ["Workspace", workspace],
    ["Workdir", project.workdir],
    ["Role", `${role.selector}${branch ? ` (branch ${branch})` : ""}${role.trusted ? "" : " (not trusted yet)"}`],
    ["Agent", agent ?? "none (a shell)"],
    ["Profile", settings.profile],
    ["Host ports", settings.hostPorts.map(showPair).join(", ") || "none"],
    ["SSH agent", settings.grants.ssh_agent ? "yes" : "no"],
    ["Rebuild", rebuild ? "yes" : "no"],
    ...mounts.map((mount, index) => [index === 0 ? "Mounts" : "", `${describeMount(mount)}: ${mount.isolation}`]),
  ];
  const data = {
    workspace,
    workdir: project.workdir,
    role: role.selector,
    role_branch: branch,
    agent,
    rebuild,
    profile: settings.profile,
    host_ports: settings.hostPorts.map(({ port, hostPort }) => ({ port, host_port: hostPort })),
    ssh_agent: settings.grants.ssh_agent ?? false,
    mounts: mounts.map(({ src, dst, readonly, isolation }) => ({
      host_src: src,
      container_dest: dst,
      readonly,
      isolation,
    })),
  };
  return { text: columns(rows.map((row) => row.map((cell) => cleanLine(cell)))), fields: { data } };
}
