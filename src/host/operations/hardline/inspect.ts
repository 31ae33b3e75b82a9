import { existsSync } from "node:fs";
import type { SessionInfo } from "../../../shared/protocol/messages/sessions.ts";
import { LABEL } from "../../engine/spec.ts";
import type { Manifest } from "../../instances/manifest.ts";
import type { Observed } from "../../instances/state.ts";
import { readCheckouts } from "../../isolation/records.ts";
import { GatewayStore } from "../../network/store.ts";
import { type Host, siteOf } from "../host.ts";
import { networkName } from "../launch/launch.ts";
import { liveSessions, observe } from "../observe.ts";

interface Part {
  name: string;
  /** A container's state, or `present`, `missing` or `unavailable`. */
  state: string;
}

type MountState = Manifest["mounts"][number] & {
  state: "present" | "source missing" | "checkout missing";
  checkout: string | null;
  branch: string | null;
};

export interface Inspection extends Observed {
  /** Null unless its daemon answers. */
  sessions: SessionInfo[] | null;
  network: Part;
  sidecar: Part | null;
  certsVolume: Part | null;
  mounts: MountState[];
  /** Credentials by name: those that only the gateway holds, and those that the agent can read. */
  secrets: { gateway: string[]; inside: string[] };
}

function mountStates(host: Host, instance: Manifest): MountState[] {
  const checkouts = readCheckouts(siteOf(host, instance));
  return instance.mounts.map((mount) => {
    const checkout = checkouts.find(({ dst }) => dst === mount.dst);
    const lost = mount.isolation !== "shared" && !(checkout && existsSync(checkout.folder));
    const state = lost ? "checkout missing" : existsSync(mount.src) ? "present" : "source missing";
    return { ...mount, state, checkout: checkout?.folder ?? null, branch: checkout?.branch ?? null };
  });
}

async function part(name: string, listing: () => Promise<{ name: string; state?: string }[]>): Promise<Part> {
  try {
    const found = (await listing()).find((resource) => resource.name === name);
    return { name, state: found ? (found.state ?? "present") : "missing" };
  } catch {
    return { name, state: "unavailable" };
  }
}

/** Changes nothing, and tells what the host knows even while the engine is down. */
export async function inspect(host: Host, instance: Manifest): Promise<Inspection> {
  const { engine } = host;
  const { id, container, runtime } = instance;
  const labels = { [LABEL.instance]: id };
  const [state, network, sidecar, certsVolume] = await Promise.all([
    observe(host, instance),
    part(networkName(container), () => engine.listNetworks(labels)),
    runtime?.sidecar ? part(`${container}-dind`, () => engine.listContainers(labels)) : null,
    runtime?.sidecar ? part(`${container}-dind-certs`, () => engine.listVolumes(labels)) : null,
  ]);
  const sessions = state.kind === "running" ? ((await liveSessions(host, instance)) ?? null) : null;
  const summary = new GatewayStore(host.store.folders(id)).summary();
  const secrets = { gateway: summary?.guarded ?? [], inside: summary?.exposed ?? [] };
  return { instance, state, sessions, network, sidecar, certsVolume, mounts: mountStates(host, instance), secrets };
}
