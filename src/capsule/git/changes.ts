import { lstat } from "node:fs/promises";
import { join } from "node:path";
import type { Cancel, Clock } from "../../shared/clock.ts";
import { readStored } from "../../shared/files.ts";
import type { ChangedLines } from "../../shared/protocol/messages/git.ts";
import { Signal } from "../../shared/signal.ts";
import { Git } from "../../shared/work/git.ts";
import { PLAN_FILE, PLAN_FOLDER, PLAN_FORMAT } from "../../shared/work/report.ts";

const GIT_TIMEOUT_MS = 10_000;
const UNTRACKED = { files: 2000, bytes: 1024 * 1024 };
/** A count starts this long after the activity that asks for it, or after twenty times what the last one took. */
const PACE = { ms: 1000, factor: 20 };

async function linesIn(path: string): Promise<number> {
  const info = await lstat(path);
  if (!info.isFile() || info.size > UNTRACKED.bytes) return 0;
  const bytes = Buffer.from(await Bun.file(path).arrayBuffer());
  if (bytes.subarray(0, 8000).includes(0)) return 0;
  let lines = bytes.length > 0 && bytes.at(-1) !== 10 ? 1 : 0;
  for (let at = bytes.indexOf(10); at >= 0; at = bytes.indexOf(10, at + 1)) lines++;
  return lines;
}

/** Where the branch left the default one; on that one itself, the last commit. */
async function forkPoint(git: Git): Promise<string> {
  const trunks = ["refs/remotes/origin/HEAD", "refs/heads/main", "refs/heads/master"];
  const tips = await git.lines(["for-each-ref", "--format=%(objectname)", ...trunks]);
  return (
    (await git.maybe(["merge-base", "HEAD", ...(tips.length > 0 ? tips : ["HEAD"])])) ??
    git.text(["hash-object", "-t", "tree", "--stdin"], "")
  );
}

/** The working tree, untracked files included, against `base`. It writes nothing, not even the index. */
async function countIn(folder: string, base: string | undefined): Promise<ChangedLines> {
  const git = new Git(folder, { signal: AbortSignal.timeout(GIT_TIMEOUT_MS) });
  const from = base ?? (await forkPoint(git));
  const tracked = await git.fields(["diff-index", "--numstat", "-z", "--relative", "--ignore-submodules", from]);
  const untracked = await git.fields(["ls-files", "--others", "--exclude-standard", "-z"]);
  const total = { added: 0, deleted: 0 };
  for (const line of tracked) {
    const [added, deleted] = line.split("\t");
    total.added += Number(added) || 0;
    total.deleted += Number(deleted) || 0;
  }
  for (const path of untracked.slice(0, UNTRACKED.files))
    total.added += await linesIn(join(folder, path)).catch(() => 0);
  return total;
}

/** Over the isolated mounts, each against the commit that it started on; without any, of the workdir. */
export async function countChangedLines(workdir: string): Promise<ChangedLines> {
  const isolated = readStored(join(PLAN_FOLDER, PLAN_FILE), PLAN_FORMAT)?.checkouts ?? [];
  if (isolated.length === 0) return countIn(workdir, undefined);
  const counts = await Promise.all(isolated.map(({ dst, base }) => countIn(dst, base)));
  return counts.reduce((sum, { added, deleted }) => ({ added: sum.added + added, deleted: sum.deleted + deleted }));
}

/** Counts again after activity, and only while someone watches: an idle instance starts no process. */
export class ChangesWatch {
  /** Null outside a repository, and where Git fails. */
  current: ChangedLines | null = null;
  readonly #counted = new Signal<ChangedLines | null>();
  #watchers = 0;
  #stale = true;
  #busy = false;
  #pauseMs = PACE.ms;

  constructor(
    private readonly count: () => Promise<ChangedLines>,
    private readonly clock: Clock,
  ) {}

  /** The files may have changed. Cheap enough for every read of a pane. */
  touch(): void {
    this.#stale = true;
    this.#schedule(this.#pauseMs);
  }

  /** The host may have edited a shared mount meanwhile, so a new watcher always gets a new count. */
  watch(listener: (lines: ChangedLines | null) => void): Cancel {
    const cancel = this.#counted.on(listener);
    this.#watchers++;
    this.#stale = true;
    this.#schedule(0);
    return () => {
      cancel();
      this.#watchers--;
    };
  }

  #schedule(ms: number): void {
    if (this.#busy || !this.#stale || this.#watchers === 0) return;
    this.#busy = true;
    this.clock.after(ms, () => void this.#run());
  }

  async #run(): Promise<void> {
    const started = this.clock.now();
    this.#stale = false;
    const lines = await this.count().catch(() => null);
    this.#pauseMs = Math.max(PACE.ms, PACE.factor * (this.clock.now() - started));
    this.#busy = false;
    if (!Bun.deepEquals(lines, this.current)) {
      this.current = lines;
      this.#counted.emit(lines);
    }
    this.#schedule(this.#pauseMs);
  }
}
