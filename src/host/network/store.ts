import { join } from "node:path";
import * as v from "valibot";
import { readStored, writeStored } from "../../shared/files.ts";
import {
  GATEWAY,
  type GatewaySettings,
  GRANTS_FILE,
  GRANTS_FORMAT,
  type NetworkGrants,
  SETTINGS_FILE,
  SETTINGS_FORMAT,
} from "../../shared/gateway/config.ts";
import { withLock } from "../../shared/lock.ts";
import type { InstanceFolders } from "../instances/store.ts";
import type { Paths } from "../system/paths.ts";

const Summary = v.object({
  seed: v.string(),
  network: SETTINGS_FORMAT.schema.entries.network,
  /** Credentials by name: those that the gateway holds, and those that are in the role container. */
  guarded: v.array(v.string()),
  exposed: v.array(v.string()),
});
export type GatewaySummary = v.InferOutput<typeof Summary>;
export const SUMMARY_FORMAT = { name: "gateway summary", version: 1, schema: Summary };

export function gatewayName(container: string): string {
  return `${container}-gw`;
}

export function gatewayAddress(container: string): string {
  return `http://${gatewayName(container)}:${GATEWAY.port}`;
}

/** Where an agent's shared login is kept. Only gateways mount it. */
export function loginFolder(paths: Paths, agent: string): string {
  return join(paths.root, "logins", agent);
}

/** An instance's gateway files on the host. No role container mounts any of them. */
export class GatewayStore {
  /** What the gateway mounts. */
  readonly folder: string;
  readonly #summary: string;

  constructor({ root }: Pick<InstanceFolders, "root">) {
    this.folder = join(root, "gateway");
    this.#summary = join(root, "gateway.json");
  }

  summary(): GatewaySummary | undefined {
    return readStored(this.#summary, SUMMARY_FORMAT);
  }

  saveSummary(summary: GatewaySummary): void {
    writeStored(this.#summary, SUMMARY_FORMAT, summary);
  }

  settings(): GatewaySettings | undefined {
    return readStored(join(this.folder, SETTINGS_FILE), SETTINGS_FORMAT);
  }

  saveSettings(settings: GatewaySettings): void {
    writeStored(join(this.folder, SETTINGS_FILE), SETTINGS_FORMAT, settings, { durable: false });
  }

  grants(): NetworkGrants {
    return readStored(join(this.folder, GRANTS_FILE), GRANTS_FORMAT) ?? { allow: [], deny: [] };
  }

  /** The entry leaves the other list, so that the later decision holds. */
  decide(decision: keyof NetworkGrants, entry: string): Promise<void> {
    return withLock(`${this.folder}.lock`, () => {
      const { allow, deny } = this.grants();
      const others = (entries: string[]): string[] => entries.filter((other) => other !== entry);
      const grants = { allow: others(allow), deny: others(deny) };
      grants[decision].push(entry);
      writeStored(join(this.folder, GRANTS_FILE), GRANTS_FORMAT, grants);
    });
  }
}
