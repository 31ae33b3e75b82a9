import { rmSync } from "node:fs";
import type { Clock } from "../../shared/clock.ts";
import type { LaunchConfig } from "../../shared/container/launch-config.ts";
import { CONTAINER } from "../../shared/container/paths.ts";
import { codeOf, JackinError, messageOf } from "../../shared/errors.ts";
import { type Channel, splice } from "../../shared/net/channel.ts";
import { listenLoopback } from "../../shared/net/loopback.ts";
import { listen } from "../../shared/net/socket.ts";
import type { Link } from "../../shared/protocol/link.ts";
import { OfferRelay, ToHost, ToSshAgent } from "../../shared/protocol/messages/ports.ts";
import { Signal } from "../../shared/signal.ts";
import { type Clients, mayControl } from "../daemon/clients.ts";

interface RelayOptions {
  clients: Clients;
  clock: Clock;
  config: Pick<LaunchConfig, "instanceId" | "hostPorts" | "sshAgent">;
  report(problem: unknown): void;
}

/** The host's relay connects a moment after the daemon starts, and a first tab may be quicker. */
const RELAY_PATIENCE_MS = 10_000;

/** Answers for the host's ports and SSH agent, through the relay that the host keeps connected. */
export function serveRelay({ clients, clock, config, report }: RelayOptions): void {
  let relay: Link | undefined;
  const offered = new Signal<Link>();
  clients.connected.on((connection) => {
    if (!mayControl(connection)) return;
    connection.link.handle(OfferRelay, () => {
      relay = connection.link;
      offered.emit(relay);
      return {};
    });
  });

  const awaitRelay = async (): Promise<Link> => {
    if (relay?.isOpen) return relay;
    const { promise, resolve, reject } = Promise.withResolvers<Link>();
    const fix = `Run \`jackin hardline ${config.instanceId}\` to start it again.`;
    const giveUp = (): void => reject(new JackinError("no-relay", "The host's relay is not running.", { fix }));
    const cancels = [offered.on(resolve), clock.after(RELAY_PATIENCE_MS, giveUp)];
    return promise.finally(() => {
      for (const cancel of cancels) cancel();
    });
  };
  const through = (open: (link: Link) => Channel) => async (socket: Channel) => {
    const failure = await splice(socket, awaitRelay().then(open));
    // The program sees only a reset, so the operator is told why.
    if (["no-relay", "no-server", "no-ssh-agent"].includes(codeOf(failure) ?? "")) report(failure);
  };

  for (const port of config.hostPorts) {
    try {
      listenLoopback(
        port,
        through((link) => link.open(ToHost, { port })),
      );
    } catch (error) {
      report(new JackinError("no-listen", `Port ${port} cannot answer for the host: ${messageOf(error)}.`));
    }
  }
  if (!config.sshAgent) return;
  rmSync(CONTAINER.sshAgent, { force: true, recursive: true });
  listen(
    { unix: CONTAINER.sshAgent },
    through((link) => link.open(ToSshAgent, {})),
  );
}
