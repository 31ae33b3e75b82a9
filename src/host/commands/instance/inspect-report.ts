import { cleanLine, columns } from "../../../shared/text.ts";
import { describeMount } from "../../config/mounts.ts";
import { preventEnding } from "../../instances/ending.ts";
import { MANIFEST_FORMAT } from "../../instances/manifest.ts";
import { endingIn, stateLabel } from "../../instances/state.ts";
import type { Inspection } from "../../operations/hardline/inspect.ts";
import { instanceFields, type Report, stateInWords } from "./status-report.ts";

function list(title: string, lines: readonly string[], empty: string): string[][] {
  return (lines.length > 0 ? lines : [empty]).map((line, index) => [index === 0 ? title : "", line]);
}

export function inspectReport(inspection: Inspection): Report {
  const { instance, state, sessions, network, sidecar, certsVolume, mounts, secrets } = inspection;
  const { role, runtime } = instance;
  const ending = endingIn(state);
  const advice = state.kind === "unavailable" ? state.error.message : ending && preventEnding(ending);
  const part = (resource: typeof sidecar): string => (resource ? `${resource.name} (${resource.state})` : "none");
  const sessionLines = (sessions ?? []).map(
    ({ id, label, agent, state, active }) =>
      `${id} ${label} (${agent ?? "shell"}, ${state}${active ? ", focused" : ""})`,
  );
  const mountLines = mounts.flatMap((mount) => [
    `${describeMount(mount)}: ${mount.isolation}, ${mount.state}`,
    ...(mount.checkout ? [`checkout ${mount.checkout}${mount.branch ? ` on ${mount.branch}` : ""}`] : []),
  ]);
  const rows = [
    ["Instance", instance.id],
    ["State", stateInWords(inspection)],
    ...(advice ? [["", advice]] : []),
    ["Workspace", instance.workspace ?? "none (ad hoc)"],
    ["Directory", instance.directory],
    ["Workdir", instance.workdir],
    ["Role", [role.selector, role.branch, role.commit?.slice(0, 7)].filter(Boolean).join(" ")],
    ["Agent", instance.agent ?? "shell"],
    ["Created", instance.createdAt],
    ["Image", runtime?.image ?? "none"],
    ["Profile", runtime?.profile ?? "none"],
    ["Engine", runtime ? `${runtime.engine} (attach over ${runtime.transport})` : "none"],
    ["Container", `${instance.container} (${stateLabel(state)})`],
    ["Sidecar", part(sidecar)],
    ["Network", part(network)],
    ["Certs volume", part(certsVolume)],
    ["In the gateway", secrets.gateway.join(", ") || "no secrets"],
    ["In the container", secrets.inside.join(", ") || "no secrets"],
    ...list("Sessions", sessionLines, state.kind === "running" && !sessions ? "no answer" : "none"),
    ...list("Mounts", mountLines, "none"),
  ];
  const docker = {
    container: { name: instance.container, state: stateLabel(state) },
    sidecar,
    network,
    certs_volume: certsVolume,
  };
  const manifest = { version: MANIFEST_FORMAT.version, ...instance };
  return {
    text: columns(rows.map((row) => row.map((cell) => cleanLine(cell)))),
    fields: {
      ...instanceFields(inspection),
      container: instance.container,
      sessions,
      docker,
      mounts,
      secrets,
      manifest,
    },
  };
}
