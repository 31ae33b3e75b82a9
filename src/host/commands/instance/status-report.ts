import { paint } from "../../../shared/cli/output.ts";
import { cleanLine, columns, count } from "../../../shared/text.ts";
import { describeEnding } from "../../instances/ending.ts";
import { endingIn, isLive, type Observed, stateLabel } from "../../instances/state.ts";
import type { Host } from "../../operations/host.ts";
import { projectLabel } from "../../operations/select.ts";
import type { AgentRow } from "../../operations/status.ts";

export interface Report {
  text: string;
  fields: object;
}

interface Detailed extends Observed {
  agents?: AgentRow[];
}

export function instanceFields({ instance, state }: Observed): object {
  return {
    instance_id: instance.id,
    container_base: instance.container,
    workspace: projectLabel(instance),
    role: instance.role.selector,
    agent: instance.agent,
    state: stateLabel(state),
    ending: endingIn(state) ?? instance.ending,
    work_kept: instance.phase === "preserved",
    created_at: instance.createdAt,
  };
}

/** The state with its reason: "stopped oom_killed (ran out of memory at its limit of 4G)". */
export function stateInWords({ instance, state }: Observed): string {
  if (instance.phase === "starting") return "starting";
  const ending = endingIn(state);
  const kept = instance.phase === "preserved" ? "; unsaved work kept" : "";
  return ending ? `${stateLabel(state)} (${describeEnding(ending)}${kept})` : stateLabel(state);
}

export async function detailsOf(host: Host, shown: readonly Observed[], detail: boolean): Promise<Detailed[]> {
  if (!detail) return [...shown];
  const { agentRows } = await import("../../operations/status.ts");
  return Promise.all(
    shown.map(async (observed) => ({
      ...observed,
      agents: observed.state.kind === "running" ? await agentRows(host, observed.instance) : [],
    })),
  );
}

function row(detailed: Detailed): string[] {
  const { instance, agents } = detailed;
  const active = agents?.filter(({ status }) => status === "active").map(({ agent }) => agent ?? "shell") ?? [];
  const tabs = active.length > 0 ? `${count(active.length, "session")}: ${active.join(", ")}` : "";
  return [instance.id, cleanLine(instance.role.selector), instance.agent ?? "shell", stateInWords(detailed), tabs];
}

function section(label: string, members: readonly Detailed[]): string {
  const running = members.filter(({ state }) => isLive(state)).length;
  const counts = `${running} running, ${members.length - running} not running`;
  return `${paint("bold", cleanLine(label))}  ${paint("dim", counts)}\n${columns(members.map(row), "  ")}`;
}

export function listReport(shown: readonly Detailed[], workspace: string | undefined, narrowed: boolean): Report {
  const groups = [...Map.groupBy(shown, ({ instance }) => projectLabel(instance))].sort(([a], [b]) => (a < b ? -1 : 1));
  const entry = (detailed: Detailed): object => ({ ...instanceFields(detailed), agents: detailed.agents });
  const nothing = narrowed ? "No instance matches." : "No instances. Start one with `jackin load`.";
  return {
    text: groups.map(([label, members]) => section(label, members)).join("\n\n") || nothing,
    fields:
      workspace === undefined
        ? { workspaces: groups.map(([label, members]) => ({ workspace: label, instances: members.map(entry) })) }
        : { workspace: groups[0]?.[0] ?? workspace, instances: shown.map(entry) },
  };
}

export async function instanceReport(host: Host, observed: Observed): Promise<Report> {
  const { instance, state } = observed;
  const { agentRows, gitContext } = await import("../../operations/status.ts");
  const [git, agents] =
    state.kind === "running"
      ? await Promise.all([gitContext(host, instance), agentRows(host, instance)])
      : [{ branch: null, pull_request: null }, []];
  const pull = git.pull_request;
  const facts = columns([
    ["Instance", `${instance.id} (${instance.container})`],
    ["Workspace", cleanLine(projectLabel(instance))],
    ["Role", cleanLine(instance.role.selector)],
    ["State", stateInWords(observed)],
    ["Branch", git.branch ?? "—"],
    ["PR", pull ? `#${pull.number} ${pull.title}  ${pull.url}` : "—"],
    ["CI", pull?.ci_failing_check ? `failing: ${pull.ci_failing_check}` : (pull?.ci_status ?? "—")],
  ]);
  const rows = agents.map((agent) => [agent.codename, agent.agent ?? "shell", agent.status, agent.started_at ?? ""]);
  return {
    text: rows.length > 0 ? `${facts}\n\n${columns([["CODENAME", "AGENT", "STATUS", "STARTED"], ...rows])}` : facts,
    fields: { instances: [{ ...instanceFields(observed), ...git, agents }] },
  };
}
