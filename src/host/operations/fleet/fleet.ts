import { mkdirSync, watch } from "node:fs";
import { join } from "node:path";
import { type Clock, systemClock } from "../../../shared/clock.ts";
import { toJackinError } from "../../../shared/errors.ts";
import type { Link } from "../../../shared/protocol/link.ts";
import type { SessionStatus } from "../../../shared/protocol/messages/status.ts";
import { Signal } from "../../../shared/signal.ts";
import { connectWhenReady } from "../../client/connect.ts";
import { LABEL } from "../../engine/spec.ts";
import type { Manifest } from "../../instances/manifest.ts";
import { isLive, type Observed } from "../../instances/state.ts";
import { endpointOf, type Host } from "../host.ts";
import { observe, observeAll } from "../observe.ts";
import { readPublished } from "./published.ts";
import { followSessions, type SessionEnd } from "./sessions.ts";

const RETRY_MS = 1000;
/** Waking every daemon at once would take the processor from whoever is drawing the first listing. */
const FIRST_FRAME_MS = 50;

/** One open instance. It is replaced, never changed, so an old one can be compared with its successor. */
export interface Member extends Observed {
  /** Empty unless it is live. Until `link` is there, they are what its daemon last wrote down. */
  readonly sessions: readonly SessionStatus[];
  /** An observer's, while its daemon answers. Make calls on it, but leave it open. */
  readonly link: Link | undefined;
}

export interface FleetChange {
  readonly id: string;
  /** Absent once the instance has finished or is purged. */
  readonly member: Member | undefined;
  /** Absent for a new one. */
  readonly before: Member | undefined;
  /** The session whose end is this change. */
  readonly ended?: SessionEnd | undefined;
}

interface FleetOptions {
  /** Ends the watch and closes its links. */
  signal: AbortSignal;
  include?(instance: Manifest): boolean;
  clock?: Clock;
}

/**
 * A live view of the open instances, pushed by the engine's events, the manifests' folder and one link to each daemon.
 * Nothing waits for a daemon, so a frozen one delays no other. It outlasts a restart of the engine.
 */
export class Fleet {
  readonly changed = new Signal<FleetChange>();
  /** A daemon has answered, for the first time or again: the moment to ask it for more. */
  readonly linked = new Signal<{ instance: Manifest; link: Link }>();
  readonly #members = new Map<string, Member>();
  readonly #connections = new Map<string, AbortController>();
  /** The latest question about each instance; the answer to an earlier one is dropped. */
  readonly #questions = new Map<string, symbol>();

  constructor(
    private readonly host: Host,
    private readonly options: FleetOptions,
  ) {}

  /** By instance ID. */
  get members(): ReadonlyMap<string, Member> {
    return this.#members;
  }

  /** Resolves once `members` holds every instance, each announced by `changed`. With no engine they are `unavailable`. */
  start(): Promise<void> {
    const { signal } = this.options;
    const folder = join(this.host.paths.root, "manifests", "open");
    mkdirSync(folder, { recursive: true, mode: 0o700 });
    const watcher = watch(folder, (_event, name) => {
      // A draft counts too, since a rename may be reported under either name.
      const id = /^\.?(\w+)\.json/.exec(name ?? "")?.[1];
      if (id) void this.#refresh(id);
    });
    watcher.on("error", () => watcher.close());
    signal.addEventListener("abort", () => watcher.close());
    return new Promise((listed) => void this.#followEngine(listed));
  }

  async #followEngine(listed: () => void): Promise<void> {
    const { signal } = this.options;
    while (!signal.aborted) {
      try {
        const events = await this.host.engine.events(signal);
        await this.#refreshAll();
        listed();
        for await (const { labels } of events) {
          if (labels[LABEL.kind] === "role") void this.#refresh(labels[LABEL.instance] ?? "");
        }
      } catch (thrown) {
        if (signal.aborted) break;
        const state = { kind: "unavailable", error: toJackinError(thrown) } as const;
        for (const instance of this.#manifests()) this.#place({ instance, state });
      }
      listed();
      await this.#rest(signal);
    }
    listed();
  }

  #manifests(): Manifest[] {
    return this.host.store.list().instances.filter((instance) => this.options.include?.(instance) ?? true);
  }

  async #refreshAll(): Promise<void> {
    const instances = this.#manifests();
    const question = Symbol();
    for (const { id } of instances) this.#questions.set(id, question);
    for (const observed of await observeAll(this.host, instances)) {
      if (this.#questions.get(observed.instance.id) === question) this.#place(observed);
    }
  }

  async #refresh(id: string): Promise<void> {
    const question = Symbol();
    this.#questions.set(id, question);
    const instance = await Promise.try(() => this.host.store.get(id)).catch(() => undefined);
    const open = instance && instance.phase !== "finished" && (this.options.include?.(instance) ?? true);
    const state = open && (await observe(this.host, instance));
    if (this.#questions.get(id) !== question) return;
    this.#questions.delete(id);
    if (instance && state) this.#place({ instance, state });
    else this.#set(id, undefined);
  }

  #place({ instance, state }: Observed): void {
    const { id } = instance;
    const before = this.#members.get(id);
    if (before?.state.kind === state.kind && before.instance.updatedAt === instance.updatedAt) return;
    // A daemon can outlive its engine, and then its link is still the truth.
    const link = isLive(state) || state.kind === "unavailable" ? before?.link : undefined;
    // The file of a container that has just started again is still its last daemon's.
    const known = (): Member["sessions"] | undefined => (before ?? readPublished(this.host, id))?.sessions;
    const sessions = link || isLive(state) ? known() : undefined;
    this.#set(id, { instance, state, link, sessions: sessions ?? [] });
  }

  #set(id: string, member: Member | undefined, ended?: SessionEnd): void {
    const before = this.#members.get(id);
    if (this.options.signal.aborted || (!member && !before)) return;
    if (member) this.#members.set(id, member);
    else this.#members.delete(id);
    if (member?.state.kind !== "running" && !member?.link) {
      this.#connections.get(id)?.abort();
      this.#connections.delete(id);
    } else if (!this.#connections.has(id)) {
      const connection = new AbortController();
      this.#connections.set(id, connection);
      void this.#stayLinked(id, AbortSignal.any([connection.signal, this.options.signal]));
    }
    this.changed.emit({ id, member, before, ended });
  }

  async #stayLinked(id: string, signal: AbortSignal): Promise<void> {
    const update = (change: Partial<Member>, ended?: SessionEnd): void => {
      const member = this.#members.get(id);
      if (member && !signal.aborted) this.#set(id, { ...member, ...change }, ended);
    };
    await this.#rest(signal, FIRST_FRAME_MS);
    for (let member = this.#members.get(id); member && !signal.aborted; member = this.#members.get(id)) {
      const { instance } = member;
      const link = await connectWhenReady(endpointOf(this.host, instance), "observer", signal).catch(() => undefined);
      if (link) {
        const hangUp = (): void => link.destroy();
        const closed = new Promise((resolve) => (link.isOpen ? link.closed.on(resolve) : resolve(undefined)));
        signal.addEventListener("abort", hangUp);
        if (signal.aborted) hangUp();
        await followSessions(link, (sessions, ended) => update({ link, sessions }, ended), Infinity).then(
          () => this.linked.emit({ instance, link }),
          hangUp,
        );
        await closed;
        signal.removeEventListener("abort", hangUp);
        if (this.#members.get(id)?.link) update({ link: undefined });
      }
      await this.#rest(signal);
    }
  }

  #rest(signal: AbortSignal, ms = RETRY_MS): Promise<void> {
    return new Promise((resolve) => {
      const wake = (): void => {
        cancel();
        signal.removeEventListener("abort", wake);
        resolve();
      };
      const cancel = (this.options.clock ?? systemClock).after(signal.aborted ? 0 : ms, wake);
      signal.addEventListener("abort", wake);
    });
  }
}
