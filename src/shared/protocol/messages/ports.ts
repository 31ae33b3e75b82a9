import * as v from "valibot";
import { defineCall, defineEvent, defineStream } from "../define.ts";
import { cleanedLine } from "../fields.ts";

export const Port = v.pipe(v.number(), v.integer(), v.minValue(1), v.maxValue(65535));
/** `port` is the container's. */
export const PortPair = v.object({ port: Port, hostPort: Port });
export type PortPair = v.InferOutput<typeof PortPair>;
export const MAX_FORWARDS = 64;

const Name = cleanedLine(40);
const Server = v.object({ port: Port, name: Name });
export type Server = v.InferOutput<typeof Server>;

// From the host.

/** What listens on the container's loopback. */
export const ListServers = defineCall("ports.list", v.object({}), v.object({ servers: v.array(Server) }));
/** One TCP connection to the container's loopback. */
export const ToContainer = defineStream("ports.to-container", v.object({ port: Port }));
/** All that this connection forwards now. */
export const Forwards = defineEvent(
  "ports.forwards",
  v.object({ forwards: v.pipe(v.array(PortPair), v.maxLength(MAX_FORWARDS)) }),
);
/** Makes this connection the one that takes `ToHost` and `ToSshAgent`. */
export const OfferRelay = defineCall("ports.relay", v.object({}), v.object({}));

// From the daemon.

/** Spends one gesture of the operator's. */
export const StartForward = defineCall("ports.forward", v.object({ port: Port }), PortPair);
export const StopForward = defineEvent("ports.stop", v.object({ port: Port }));
/** One TCP connection that arrived at this port of the container. The host knows where it may lead. */
export const ToHost = defineStream("ports.to-host", v.object({ port: Port }));
export const ToSshAgent = defineStream("ports.to-ssh-agent", v.object({}));

// From a pane.

/** Shows a link to the operator, who may open it. */
export const OfferLink = defineCall("ports.offer-link", v.object({ url: v.string() }), v.object({}));
