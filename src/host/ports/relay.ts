import { JackinError } from "../../shared/errors.ts";
import { splice } from "../../shared/net/channel.ts";
import { dialLoopback } from "../../shared/net/loopback.ts";
import type { Link } from "../../shared/protocol/link.ts";
import { OfferRelay, ToHost, ToSshAgent } from "../../shared/protocol/messages/ports.ts";
import { serveAgent } from "../ssh/agent.ts";
import type { RelayGrants } from "./grants.ts";

function notGranted(what: string): JackinError {
  return new JackinError("not-granted", `This instance was not given ${what}.`);
}

/** Carries a capsule's connections to what it was granted, and to nothing else, until the link closes. */
export async function relay(link: Link, grants: () => RelayGrants): Promise<void> {
  const { ports } = grants();
  link.accept(ToHost, async ({ port }, stream) => {
    const pair = ports.find((granted) => granted.port === port);
    if (!pair) throw notGranted(`port ${port}`);
    await splice(stream, dialLoopback(pair.hostPort, "on the host"));
  });
  link.accept(ToSshAgent, (_header, stream) => {
    const { sshSocket } = grants();
    if (!sshSocket) throw notGranted("the SSH agent");
    return serveAgent(stream, sshSocket);
  });
  const closed = new Promise((resolve) => link.closed.on(resolve));
  await link.call(OfferRelay, {}).then(
    () => closed,
    () => link.destroy(),
  );
}
