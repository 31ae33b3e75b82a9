import * as v from "valibot";
import type { Clock } from "../../shared/clock.ts";
import { JackinError } from "../../shared/errors.ts";
import { splice } from "../../shared/net/channel.ts";
import { listenLoopback } from "../../shared/net/loopback.ts";
import { dial, type Listener } from "../../shared/net/socket.ts";
import { Port, type Server } from "../../shared/protocol/messages/ports.ts";

const Containers = v.array(
  v.object({
    Names: v.nullish(v.array(v.string()), []),
    Ports: v.nullish(v.array(v.object({ Type: v.string(), PublicPort: v.optional(Port) })), []),
  }),
);
const EVENTS = `/events?filters=${encodeURIComponent('{"type":["container"],"event":["start","die"]}')}`;
const RETRY_MS = { first: 500, last: 60_000 };

/** The TCP ports in an answer to `GET /containers/json`, with their containers' names. */
function publishedPorts(answer: unknown): Map<number, string> {
  return new Map(
    v.parse(Containers, answer).flatMap(({ Names, Ports }) => {
      const name = Names[0]?.slice(1) ?? "";
      return Ports.flatMap(({ Type, PublicPort }) =>
        Type === "tcp" && PublicPort ? [[PublicPort, name] as const] : [],
      );
    }),
  );
}

/** Keeps the sidecar's published ports answering on this container's loopback. It waits on events, and never polls. */
export class SidecarPorts {
  /** No listener where something here had the port first. */
  readonly #ports = new Map<number, { name: string; listener: Listener | undefined }>();

  constructor(
    private readonly hostname: string,
    private readonly clock: Clock,
    private readonly report: (problem: unknown) => void,
  ) {}

  get servers(): Server[] {
    return [...this.#ports].flatMap(([port, { name, listener }]) => (listener ? [{ port, name }] : []));
  }

  async watch(retryMs = RETRY_MS.first): Promise<void> {
    let wait = retryMs;
    try {
      const events = await this.#get(EVENTS);
      await this.#refresh();
      wait = RETRY_MS.first;
      for await (const _ of events.body ?? []) await this.#refresh();
    } catch {
      // The sidecar is down, and `docker` says so to whoever uses it.
    }
    this.clock.after(wait, () => void this.watch(Math.min(wait * 2, RETRY_MS.last)));
  }

  #get(path: string): Promise<Response> {
    const { DOCKER_HOST = "", DOCKER_CERT_PATH } = process.env;
    const [ca, cert, key] = ["ca", "cert", "key"].map((name) => Bun.file(`${DOCKER_CERT_PATH}/${name}.pem`));
    return fetch(DOCKER_HOST.replace(/^tcp:/, "https:") + path, { tls: { ca, cert, key }, timeout: false });
  }

  async #refresh(): Promise<void> {
    const published = publishedPorts(await (await this.#get("/containers/json")).json());
    for (const [port, { listener }] of this.#ports) {
      if (published.has(port)) continue;
      listener?.stop();
      this.#ports.delete(port);
    }
    for (const [port, name] of published) {
      if (!this.#ports.has(port)) this.#ports.set(port, { name, listener: this.#listen(port) });
    }
  }

  #listen(port: number): Listener | undefined {
    const { hostname } = this;
    try {
      return listenLoopback(port, (socket) => splice(socket, dial({ hostname, port })));
    } catch {
      const fix = `Use $JACKIN_DIND_HOSTNAME:${port}.`;
      this.report(new JackinError("no-listen", `Docker's port ${port} is taken on localhost.`, { fix }));
      return undefined;
    }
  }
}
