import { splice } from "../net/channel.ts";
import { listenLoopback } from "../net/loopback.ts";
import { dial } from "../net/socket.ts";
import type { Upstream } from "./config.ts";

/** In the gateway's folder: the socket through which the host carries connections to this port of its loopback. */
export function relaySocket(hostPort: number): string {
  return `proxy-${hostPort}.sock`;
}

/** Makes a proxy on the host's loopback answer on the gateway's own. */
export function serveRelays({ relays = [] }: Upstream, folder: string): void {
  for (const { port, hostPort } of relays) {
    listenLoopback(port, (channel) => splice(channel, dial({ unix: `${folder}/${relaySocket(hostPort)}` })));
  }
}
