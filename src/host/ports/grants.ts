import { existsSync } from "node:fs";
import { join } from "node:path";
import * as v from "valibot";
import { readStored, writeStored } from "../../shared/files.ts";
import { type Lock, tryLock } from "../../shared/lock.ts";
import { PortPair } from "../../shared/protocol/messages/ports.ts";
import type { InstanceFolders } from "../instances/store.ts";
import { runInBackground } from "../system/background.ts";

type Folders = Pick<InstanceFolders, "root">;

const schema = v.object({ ports: v.array(PortPair), sshSocket: v.nullable(v.string()) });
export const RELAY_FORMAT = { name: "list of relayed ports", version: 1, schema };

/** All of the host that an instance may reach through its relay. No container can read or write the file. */
export type RelayGrants = v.InferOutput<typeof schema>;

export function readGrants({ root }: Folders): RelayGrants {
  return readStored(join(root, "relay.json"), RELAY_FORMAT) ?? { ports: [], sshSocket: null };
}

export function writeGrants({ root }: Folders, grants: RelayGrants): void {
  writeStored(join(root, "relay.json"), RELAY_FORMAT, grants, { durable: false });
}

/** The lock that an instance's one relay holds; nothing if it has one already, or needs none. */
export function claimRelay(folders: Folders): Lock | undefined {
  const { ports, sshSocket } = readGrants(folders);
  return ports.length > 0 || sshSocket ? tryLock(join(folders.root, "relay.lock")) : undefined;
}

/** Starts the relay of a running instance in the background, if it needs one and has none. */
export function ensureRelay(id: string, folders: Folders): void {
  const grants = readGrants(folders);
  const current = process.env.SSH_AUTH_SOCK;
  // A new login has a new agent.
  if (grants.sshSocket && current && !existsSync(grants.sshSocket)) {
    writeGrants(folders, { ...grants, sshSocket: current });
  }
  const vacancy = claimRelay(folders);
  if (!vacancy) return;
  vacancy.release();
  runInBackground("relay", id);
}
