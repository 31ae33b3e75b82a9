import { type FSWatcher, watch } from "node:fs";
import { stat } from "node:fs/promises";
import { resolve } from "node:path";
import type { Cancel, Clock } from "../../shared/clock.ts";
import { Signal } from "../../shared/signal.ts";
import { Git } from "../../shared/work/git.ts";

export interface Head {
  branch: string;
  /** Empty before the first commit. */
  commit: string;
  /** `main`, `master`, or where `origin/HEAD` points. */
  isDefault: boolean;
}

/** `git init` makes these one by one, and the folder is a repository only after the last. */
const REPOSITORY_PARTS = [".git", ".git/HEAD", ".git/config", ".git/objects", ".git/refs"];
const POLL_MS = 1000;
const GIT_TIMEOUT_MS = 1500;

export function isTrunk(branch: string): boolean {
  return branch === "main" || branch === "master";
}

async function stamp(path: string): Promise<string> {
  const info = await stat(path).catch(() => undefined);
  // A folder's times move with every command that takes a lock in it.
  return info?.isFile() ? `${info.ino} ${info.size} ${info.ctimeMs}` : `${info?.ino}`;
}

/**
 * Follows the branch and commit of a folder. It only looks at the times of Git's files, and asks Git when one has
 * moved, so that every way of storing refs works and an idle repository starts no process.
 */
export class HeadWatch {
  /** Also on each poll, which is the clock for whoever caches by `current`. */
  readonly checked = new Signal();
  current: Head | undefined;
  #files: string[] = [];
  #stamps = "";
  #watched: { folder: string; watcher: FSWatcher | undefined } | undefined;
  #checks: Promise<void> = Promise.resolve();
  #queued = false;
  #cancelPoll: Cancel | undefined;

  constructor(
    private readonly workdir: string,
    private readonly clock: Clock,
  ) {}

  /** Resolves once `current` is as new as this call. The first call starts the watch. */
  check(): Promise<void> {
    if (this.#queued) return this.#checks;
    this.#queued = true;
    this.#checks = this.#checks.then(async () => {
      this.#queued = false;
      this.#cancelPoll?.();
      try {
        // The branch's own file is known only after a reading, and may have moved meanwhile.
        for (let round = 0; round < 2 && (await this.#moved()); round++) await this.#read();
      } catch {
        // Git was too slow: what is shown stays, and the next poll asks again.
        this.#stamps = "";
      }
      this.#cancelPoll = this.clock.after(POLL_MS, () => void this.check());
      this.checked.emit();
    });
    return this.#checks;
  }

  async #moved(): Promise<boolean> {
    const before = this.#stamps;
    this.#stamps = (
      await Promise.all([...REPOSITORY_PARTS.map((part) => `${this.workdir}/${part}`), ...this.#files].map(stamp))
    ).join();
    return this.#stamps !== before;
  }

  async #read(): Promise<void> {
    if (!Bun.which("git")) return;
    const git = new Git(this.workdir, { signal: AbortSignal.timeout(GIT_TIMEOUT_MS) });
    const layout = await git.attempt(["rev-parse", "--git-dir", "--git-common-dir", "--verify", "--quiet", "HEAD"]);
    const [own, common, commit = ""] = layout.stdout.split("\n");
    if (!own || !common) {
      this.current = undefined;
      return;
    }
    const [gitDir, commonDir] = [resolve(this.workdir, own), resolve(this.workdir, common)];
    const [ref, origin] = await Promise.all(
      ["HEAD", "refs/remotes/origin/HEAD"].map((name) => git.maybe(["symbolic-ref", "--quiet", name])),
    );
    const branch = ref?.replace(/^refs\/heads\//, "");
    const isDefault = isTrunk(branch ?? "") || origin === `refs/remotes/origin/${branch}`;
    this.current = branch ? { branch, commit, isDefault } : undefined;
    const shared = ["packed-refs", "reftable/tables.list", "refs/remotes/origin/HEAD", ...(ref ? [ref] : [])];
    this.#files = [`${gitDir}/HEAD`, `${gitDir}/reftable/tables.list`, ...shared.map((name) => `${commonDir}/${name}`)];
    this.#watch(gitDir);
  }

  #watch(folder: string): void {
    if (this.#watched?.folder === folder) return;
    this.#watched?.watcher?.close();
    this.#watched = { folder, watcher: undefined };
    try {
      const watcher = watch(folder, { persistent: false }, (_event, name) => {
        if (name?.startsWith("HEAD")) void this.check();
      });
      this.#watched.watcher = watcher.on("error", () => watcher.close());
    } catch {
      // Out of watches, or a file system without them: the poll remains.
    }
  }
}
