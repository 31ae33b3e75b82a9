import * as v from "valibot";
import { splice } from "../net/channel.ts";
import { listenLoopback } from "../net/loopback.ts";
import { dial } from "../net/socket.ts";

/** The gateway's own port that stands for a port of the host's loopback. */
export const Relay = v.object({ port: v.number(), hostPort: v.number() });
export type Relay = v.InferOutput<typeof Relay>;

/** In the gateway's folder: the socket through which the host carries connections to this port of its loopback. */
export function relaySocket(hostPort: number): string {
  return `proxy-${hostPort}.sock`;
}

/** Makes a proxy on the host's loopback answer on the gateway's own. */
export function serveRelays(relays: readonly Relay[], folder: string): void {
  for (const { port, hostPort } of relays) {
    listenLoopback(port, (channel) => splice(channel, dial({ unix: `${folder}/${relaySocket(hostPort)}` })));
  }
}
