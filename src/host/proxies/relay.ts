import { renameSync, statSync } from "node:fs";
import { relaySocket } from "../../shared/gateway/relays.ts";
import { splice } from "../../shared/net/channel.ts";
import { dialLoopback } from "../../shared/net/loopback.ts";
import { type Address, type Listener, listen } from "../../shared/net/socket.ts";
import { LABEL } from "../engine/spec.ts";
import { GatewayStore } from "../network/store.ts";
import type { Host } from "../operations/host.ts";

const LOOK_MS = 500;
const ASK_ENGINE_EVERY = 120;

/** Carries each connection at `address` to a proxy on this machine's loopback. */
export function relayToProxy(address: Address, port: number): Listener {
  return listen(address, (channel) => splice(channel, dialLoopback(port, "on the host")));
}

/** Serves an instance's gateway until the instance stops or goes, or a later relay takes the socket over. */
export async function serveGateway({ store, engine }: Host, id: string, port: number): Promise<void> {
  // A relative path fits a socket's address however deep the home is.
  process.chdir(new GatewayStore(store.folders(id)).folder);
  const draft = `${process.pid}.sock`;
  relayToProxy({ unix: draft }, port);
  const { ino } = statSync(draft);
  renameSync(draft, relaySocket(port));
  for (let look = 1; statSync(relaySocket(port), { throwIfNoEntry: false })?.ino === ino; look++) {
    await Bun.sleep(LOOK_MS);
    if (look % ASK_ENGINE_EVERY !== 0) continue;
    const containers = await engine.listContainers({ [LABEL.instance]: id }).catch(() => undefined);
    if (containers?.every(({ state }) => state === "exited")) return;
  }
}
