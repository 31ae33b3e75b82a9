import { existsSync, mkdirSync, readdirSync, renameSync, rmSync } from "node:fs";
import { join } from "node:path";
import { type Clock, systemClock } from "../../shared/clock.ts";
import { codeOf, type JackinError, toJackinError } from "../../shared/errors.ts";
import { readStored, refuseNewer, writeStored } from "../../shared/files.ts";
import { acquireLock, type Lock, type LockOptions, tryLock } from "../../shared/lock.ts";
import type { Paths } from "../system/paths.ts";
import { MANIFEST_FORMAT, type Manifest } from "./manifest.ts";
import { INSTANCE_ID, newInstanceId } from "./names.ts";

/** An instance's places on the host. Only folders inside `root` are mounted, never `root` itself. */
export interface InstanceFolders {
  /** Host-only. Each feature keeps its own files and subfolders here; `purge` removes it whole. */
  root: string;
  /** Mounted read-only at `CONTAINER.config`. */
  config: string;
  /** Mounted at `CONTAINER.state`, so the container can write it. */
  state: string;
  /** Mounted at `CONTAINER.operatorRun` under the socket transport, so the container can write it. */
  run: string;
}

export interface Listing {
  /** Newest first. */
  instances: Manifest[];
  /** One damaged manifest must not hide the other instances. */
  unreadable: { id: string; error: JackinError }[];
}

/** Finished instances have their own shelf, so that any number of them costs a listing nothing. */
type Shelf = "open" | "finished";

/** The manifests: one file an instance, with no index to fall out of step. Change one only under its lock. */
export class InstanceStore {
  constructor(
    private readonly paths: Paths,
    private readonly clock: Clock = systemClock,
  ) {}

  folders(id: string): InstanceFolders {
    const root = join(this.paths.instances, id);
    return { root, config: join(root, "config"), state: join(root, "state"), run: join(this.paths.sockets, id) };
  }

  list(shelf: Shelf = "open"): Listing {
    const listing: Listing = { instances: [], unreadable: [] };
    for (const id of this.#ids(shelf)) {
      try {
        const manifest = readStored(this.#file(shelf, id), MANIFEST_FORMAT);
        if (manifest) listing.instances.push(manifest);
      } catch (error) {
        listing.unreadable.push({ id, error: toJackinError(error) });
      }
    }
    listing.instances.sort((a, b) => (a.createdAt < b.createdAt ? 1 : -1));
    return listing;
  }

  get(id: string): Manifest | undefined {
    if (!INSTANCE_ID.test(id)) return undefined;
    // In the order in which a manifest moves, so that a move between the two reads cannot hide it.
    return (
      readStored(this.#file("open", id), MANIFEST_FORMAT) ?? readStored(this.#file("finished", id), MANIFEST_FORMAT)
    );
  }

  /** Whether it has a manifest, readable or not. */
  has(id: string): boolean {
    return existsSync(this.#file("open", id)) || existsSync(this.#file("finished", id));
  }

  /** An unused ID, with its lock held. */
  claim(): { id: string; lock: Lock } {
    for (;;) {
      const id = newInstanceId();
      const lock = this.has(id) ? undefined : this.tryLock(id);
      if (lock) return { id, lock };
    }
  }

  save(manifest: Manifest): Manifest {
    const saved = { ...manifest, updatedAt: new Date(this.clock.wall()).toISOString() };
    writeStored(this.#file("open", saved.id), MANIFEST_FORMAT, saved);
    if (saved.phase === "finished") {
      mkdirSync(this.#shelf("finished"), { recursive: true, mode: 0o700 });
      renameSync(this.#file("open", saved.id), this.#file("finished", saved.id));
    }
    return saved;
  }

  /** A damaged manifest may be given up on; one that a later release can read may not. */
  refuseNewer(id: string): void {
    for (const shelf of ["open", "finished"] as const) refuseNewer(this.#file(shelf, id), MANIFEST_FORMAT);
  }

  /** The last step of a removal: while the manifest exists, the next command can finish the job. */
  forget(id: string): void {
    for (const path of [this.#file("finished", id), this.#file("open", id), this.#lockFile(id)]) {
      rmSync(path, { force: true });
    }
  }

  /** Nothing while another command starts, finalizes or removes the instance. */
  tryLock(id: string): Lock | undefined {
    return tryLock(this.#lockFile(id));
  }

  lock(id: string, options?: LockOptions): Promise<Lock> {
    return acquireLock(this.#lockFile(id), { timeoutMs: 60_000, ...options });
  }

  #ids(shelf: Shelf): string[] {
    try {
      return readdirSync(this.#shelf(shelf)).flatMap((name) => {
        const id = name.slice(0, -".json".length);
        return name.endsWith(".json") && INSTANCE_ID.test(id) ? [id] : [];
      });
    } catch (error) {
      if (codeOf(error) === "ENOENT") return [];
      throw error;
    }
  }

  #shelf(shelf: Shelf): string {
    return join(this.paths.root, "manifests", shelf);
  }

  #file(shelf: Shelf, id: string): string {
    return join(this.#shelf(shelf), `${id}.json`);
  }

  #lockFile(id: string): string {
    return join(this.paths.root, "locks", "instances", id);
  }
}
