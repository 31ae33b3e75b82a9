import { defineCommand, formatFlag } from "../../shared/cli/command.ts";
import { note, print, printJson, warn } from "../../shared/cli/output.ts";
import { systemClock } from "../../shared/clock.ts";
import { codeOf, JackinError, messageOf } from "../../shared/errors.ts";
import type { Link } from "../../shared/protocol/link.ts";
import { ListServers, type PortPair } from "../../shared/protocol/messages/ports.ts";
import { columns } from "../../shared/text.ts";
import { reach } from "../operations/hardline/reach.ts";
import { openHost } from "../operations/host.ts";
import { selectOne } from "../operations/select.ts";
import { Forwarder } from "../ports/forwarder.ts";
import { readGrants } from "../ports/grants.ts";
import { parsePair } from "../ports/pairs.ts";

/** A browser retries many times a second. */
const WARN_EVERY_MS = 5000;

async function list(link: Link, json: boolean): Promise<void> {
  const { servers } = await link.call(ListServers, {});
  if (json) printJson({ servers });
  else if (servers.length === 0) note("Nothing listens in this instance.");
  else print(columns([["PORT", "PROGRAM"], ...servers.map(({ port, name }) => [String(port), name])]));
}

async function hold(link: Link, id: string, pair: PortPair, json: boolean): Promise<void> {
  const { port, hostPort } = pair;
  const forwarder = new Forwarder(link, systemClock);
  const ended = new Promise<string>((resolve) => {
    forwarder.emptied.on(() => resolve("The forward was stopped from the menu."));
    link.closed.on(() => resolve(`The connection to instance ${id} has ended.`));
  });
  let warnedAt = -Infinity;
  forwarder.refused.on((problem) => {
    if (systemClock.now() - warnedAt < WARN_EVERY_MS) return;
    warnedAt = systemClock.now();
    warn(messageOf(problem));
  });
  await forwarder.forward(pair).catch((cause: unknown) => {
    if (codeOf(cause) !== "port-taken") throw cause;
    const other = hostPort + (hostPort < 55_000 ? 10_000 : -10_000);
    throw new JackinError("port-taken", messageOf(cause), {
      fix: `Name another: \`jackin forward ${id} ${port}:${other}\`.`,
    });
  });
  if (json) printJson({ instance_id: id, port, host_port: hostPort });
  else print(`Port ${port} of ${id} is at localhost:${hostPort}. Ctrl+C stops it.`);
  note(await ended);
}

export default defineCommand({
  description: "It listens on this machine's loopback until you stop it or the instance ends.",
  args: {
    selector: { help: "An instance's ID, container or role", required: true },
    port: { help: "PORT[:HOST_PORT]; without it, the instance's servers are listed" },
  },
  flags: { format: formatFlag },
  examples: ["jackin forward k7p9m2xq", "jackin forward k7p9m2xq 3000", "jackin forward agent-smith 5173:8080"],
  async run({ args, flags }) {
    const pair = args.port === undefined ? undefined : parsePair(args.port);
    const host = openHost();
    const instance = await selectOne(host, args.selector);
    const { id } = instance;
    const own = readGrants(host.store.folders(id)).ports.find(({ port }) => port === pair?.port);
    if (own) {
      throw new JackinError("host-port", `Port ${own.port} of ${id} is this machine's own port ${own.hostPort}.`, {
        fix: `Use localhost:${own.hostPort}.`,
      });
    }
    const link = await reach(host, instance, "shell", "controller");
    if (link === "rebuild") {
      throw new JackinError("not-running", `Instance ${id} is not running.`, { fix: `Run \`jackin hardline ${id}\`.` });
    }
    const json = flags.format === "json";
    await (pair ? hold(link, id, pair, json) : list(link, json));
  },
});
