import type { Cancel, Clock } from "../../shared/clock.ts";
import { codeOf, JackinError } from "../../shared/errors.ts";
import { type Channel, type Pace, splice } from "../../shared/net/channel.ts";
import { dialLoopback, listenLoopback } from "../../shared/net/loopback.ts";
import type { Listener } from "../../shared/net/socket.ts";
import type { Link } from "../../shared/protocol/link.ts";
import {
  Forwards,
  MAX_FORWARDS,
  type PortPair,
  StopForward,
  ToContainer,
} from "../../shared/protocol/messages/ports.ts";
import { Signal } from "../../shared/signal.ts";

interface Forward extends PortPair {
  listener: Listener;
  sockets: Set<Channel>;
  /** Set while it is only for a time. */
  cancelExpiry?: Cancel | undefined;
}

export interface ForwardRequest {
  port: number;
  /** Exactly this one. Otherwise the same number if it is free, or else any. */
  hostPort?: number | undefined;
  forMs?: number;
}

/** Only the operator, by naming it, may take a port that the system's own services use. */
export const FIRST_USER_PORT = 1024;

function unavailable(port: number, cause?: unknown): JackinError {
  const why = codeOf(cause) === "EACCES" ? "needs root" : "is in use";
  return new JackinError("port-taken", `Port ${port} ${why} on the host.`, { cause });
}

/** BSD lets a loopback listener in ahead of one on every address, and would give us that program's visitors. */
async function answers(port: number): Promise<boolean> {
  const probe = process.platform === "linux" ? undefined : await dialLoopback(port, "").catch(() => undefined);
  probe?.abort();
  return probe !== undefined;
}

/** Listens on the host's loopback for ports of one container, for as long as its link lasts. */
export class Forwarder {
  /** A connection found no server in the container. */
  readonly refused = new Signal<unknown>();
  /** The capsule has stopped the last forward. */
  readonly emptied = new Signal();
  readonly #forwards = new Set<Forward>();

  constructor(
    private readonly link: Link,
    private readonly clock: Clock,
    private readonly pace?: Pace,
  ) {
    link.on(StopForward, ({ port }) => {
      for (const forward of this.#forwards) if (forward.port === port) this.#stop(forward);
      if (this.#forwards.size === 0) this.emptied.emit();
    });
    link.closed.on(() => {
      for (const forward of this.#forwards) this.#stop(forward);
    });
  }

  /** Asking again for one that exists only makes it last longer. */
  async forward({ port, hostPort, forMs }: ForwardRequest): Promise<PortPair> {
    const old = this.#forwards
      .values()
      .find((each) => each.port === port && each.hostPort === (hostPort ?? each.hostPort));
    const forward = old ?? (await this.#start(port, hostPort));
    const lasting = forMs === undefined || (old && !old.cancelExpiry);
    forward.cancelExpiry?.();
    forward.cancelExpiry = lasting ? undefined : this.clock.after(forMs, () => this.#stop(forward));
    return { port, hostPort: forward.hostPort };
  }

  async #start(port: number, exactly: number | undefined): Promise<Forward> {
    const wanted = exactly ?? (port < FIRST_USER_PORT ? 0 : port);
    const shadows = wanted > 0 && (await answers(wanted));
    if (!this.link.isOpen) throw new JackinError("disconnected", "The connection was closed.");
    if (this.#forwards.size >= MAX_FORWARDS) {
      throw new JackinError("too-many", `${MAX_FORWARDS} ports are forwarded already.`, { fix: "Stop one first." });
    }
    const sockets = new Set<Channel>();
    const carry = async (socket: Channel): Promise<void> => {
      sockets.add(socket);
      const failure = await splice(socket, this.link.open(ToContainer, { port }), this.pace);
      sockets.delete(socket);
      if (codeOf(failure) === "no-server") this.refused.emit(failure);
    };
    let listener: Listener;
    try {
      if (shadows) throw unavailable(wanted);
      listener = listenLoopback(wanted, carry);
    } catch (cause) {
      if (exactly) throw unavailable(exactly, cause);
      listener = listenLoopback(0, carry);
    }
    const forward = { port, hostPort: listener.port, listener, sockets };
    this.#forwards.add(forward);
    this.#announce();
    return forward;
  }

  #stop(forward: Forward): void {
    forward.cancelExpiry?.();
    forward.listener.stop();
    for (const socket of forward.sockets) socket.abort();
    this.#forwards.delete(forward);
    this.#announce();
  }

  #announce(): void {
    this.link.emit(Forwards, { forwards: [...this.#forwards].map(({ port, hostPort }) => ({ port, hostPort })) });
  }
}
