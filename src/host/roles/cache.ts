import { existsSync, mkdirSync, renameSync, rmSync } from "node:fs";
import { join } from "node:path";
import * as v from "valibot";
import { codeOf, JackinError, usageError } from "../../shared/errors.ts";
import { readStored, type StoredFormat, writeStored } from "../../shared/files.ts";
import { withLock } from "../../shared/lock.ts";
import { run } from "../../shared/process.ts";
import type { Stage } from "../cockpit/progress.ts";
import { trustedBundleFile } from "../proxies/authorities.ts";
import { proxyVariables, readProxies } from "../proxies/upstream.ts";

// One folder per address holds a bare repository and one export per commit. An export never changes, so a build can
// read it while another launch fetches, and a warm launch runs no Git at all.

const COMMIT = /^(?:[0-9a-f]{40}|[0-9a-f]{64})$/;
const FETCH_TIMEOUT_MS = 300_000;

const HeadSchema = v.object({ commit: v.pipe(v.string(), v.regex(COMMIT)), fetchedAt: v.number() });
export const HEAD_FORMAT: StoredFormat<typeof HeadSchema> = {
  name: "record of a role branch",
  version: 1,
  schema: HeadSchema,
};

interface CheckoutRequest {
  /** `Paths.roles`. */
  cache: string;
  url: string;
  branch: string | undefined;
  /** Exactly this commit, whatever the branch holds now. */
  commit: string | undefined;
  /** How long a fetch stays good; 0 always fetches. */
  ttlMs: number;
  /** Whether the last copy will do if the fetch fails. */
  staleOk: boolean;
  now: () => number;
  stage: Pick<Stage, "signal" | "update" | "warn">;
}

/** A record of the cache, or nothing if it is missing or unreadable: it can always be made again. */
export function readRecord<Schema extends v.GenericSchema<object>>(
  path: string,
  format: StoredFormat<Schema>,
): v.InferOutput<Schema> | undefined {
  try {
    return readStored(path, format);
  } catch (error) {
    if (error instanceof JackinError) return undefined;
    throw error;
  }
}

function shortHash(text: string): string {
  return Bun.SHA256.hash(text, "hex").slice(0, 16);
}

class RoleRepository {
  readonly folder: string;
  readonly #gitDir: string;
  readonly #ref: string;

  constructor(readonly request: CheckoutRequest) {
    const name = /([\w-]{1,60})(\.git)?\/*$/.exec(request.url)?.[1] ?? "role";
    this.folder = join(request.cache, `${name}-${shortHash(request.url)}`);
    this.#gitDir = join(this.folder, "git");
    this.#ref = request.branch === undefined ? "HEAD" : `refs/heads/${request.branch}`;
  }

  get headPath(): string {
    return join(this.folder, `head-${shortHash(this.#ref)}.json`);
  }

  /** The commit that needs no fetch and is already exported, if there is one. */
  ready(startedAt: number): string | undefined {
    const { commit, ttlMs, now } = this.request;
    const head = readRecord(this.headPath, HEAD_FORMAT);
    // A fetch that ended while we waited for the lock is as good as our own.
    const fresh = head && head.fetchedAt <= now() && head.fetchedAt + ttlMs > startedAt;
    const wanted = commit ?? (fresh ? head.commit : undefined);
    return wanted !== undefined && existsSync(join(this.folder, wanted)) ? wanted : undefined;
  }

  async #git(args: string[], env: Record<string, string> = {}): Promise<string> {
    const { url, stage } = this.request;
    // The operator's Git set-up supplies logins, but must not change the files or run hooks.
    const settings = [
      "core.autocrlf=false",
      "core.hooksPath=/dev/null",
      "core.fsmonitor=false",
      "gc.auto=0",
      "maintenance.auto=false",
      "protocol.ext.allow=never",
    ];
    const inherited = {
      GIT_WORK_TREE: undefined,
      GIT_INDEX_FILE: undefined,
      GIT_OBJECT_DIRECTORY: undefined,
      GIT_COMMON_DIR: undefined,
    };
    const result = await run(["git", ...settings.flatMap((setting) => ["-c", setting]), ...args], {
      cwd: this.folder,
      env: {
        ...inherited,
        ...proxyVariables(readProxies(process.env)),
        GIT_DIR: this.#gitDir,
        GIT_TERMINAL_PROMPT: "0",
        ...env,
      },
      signal: stage.signal,
      timeoutMs: FETCH_TIMEOUT_MS,
    });
    if (result.code === 0) return result.stdout.trim();
    // Only now, since this replaces the authorities of the operator's own Git settings.
    const bundle = !env.GIT_SSL_CAINFO && /certificate/i.test(result.stderr) && trustedBundleFile(process.env);
    if (bundle) return this.#git(args, { ...env, GIT_SSL_CAINFO: bundle });
    throw new JackinError("role-fetch", `Git could not fetch ${url}.`, {
      detail: result.timedOut ? "Git did not finish within 5 minutes." : result.stderr.slice(-2000),
      fix: "Check the role's name, the branch and the network, and that `git clone` works on that address.",
    });
  }

  async #fetch(what: string[], depth: string[]): Promise<void> {
    await this.#git([
      "fetch",
      "--quiet",
      "--no-tags",
      "--no-recurse-submodules",
      ...depth,
      "--",
      this.request.url,
      ...what,
    ]);
  }

  /** Fetches into a new repository each time, so that a killed Git leaves no lock or half-written object behind. */
  async download(): Promise<string> {
    const { commit, url, stage, now } = this.request;
    stage.update(`fetching ${url}`);
    const head = readRecord(this.headPath, HEAD_FORMAT);
    rmSync(this.#gitDir, { recursive: true, force: true });
    try {
      await this.#git(["init", "--quiet", "--bare", "--template="]);
      let found = commit;
      if (found === undefined && head && existsSync(join(this.folder, head.commit))) {
        const listed = await this.#git(["ls-remote", "--", url, this.#ref]);
        if (listed.split("\n").includes(`${head.commit}\t${this.#ref}`)) found = head.commit;
      }
      if (found === undefined || !existsSync(join(this.folder, found))) found = await this.#export();
      if (commit === undefined)
        writeStored(this.headPath, HEAD_FORMAT, { commit: found, fetchedAt: now() }, { durable: false });
      return found;
    } finally {
      rmSync(this.#gitDir, { recursive: true, force: true });
    }
  }

  async #export(): Promise<string> {
    const pinned = this.request.commit;
    await this.#fetch([pinned ?? this.#ref], ["--depth=1"]).catch((error) => {
      // Some servers give no shallow copies, or no commit by its id.
      if (codeOf(error) !== "role-fetch" || !(pinned || /shallow/.test(error.detail))) throw error;
      return this.#fetch([pinned ? "+refs/heads/*:refs/heads/*" : this.#ref], []);
    });
    const commit = await this.#git(["rev-parse", "--verify", `${pinned ?? "FETCH_HEAD"}^{commit}`]);
    if (existsSync(join(this.folder, commit))) return commit;
    const draft = join(this.#gitDir, "export");
    mkdirSync(draft);
    await this.#git(["read-tree", "--reset", "-u", commit], { GIT_WORK_TREE: draft });
    rmSync(join(this.folder, `${commit}.json`), { force: true });
    renameSync(draft, join(this.folder, commit));
    return commit;
  }
}

/** The files of a Git-hosted role, fetched if need be. */
export async function checkoutRole(request: CheckoutRequest): Promise<{ folder: string; commit: string }> {
  const { branch, commit: pinned, stage } = request;
  if (branch !== undefined && !/^(?!-)(?!.*\.\.)[^\x00-\x20~^:?*[\\]+$/.test(branch)) {
    throw usageError(`"${branch}" is not a branch name.`, "Name a branch of the role's repository.");
  }
  if (pinned !== undefined && !COMMIT.test(pinned)) throw usageError(`"${pinned}" is not a full commit id.`);
  const repository = new RoleRepository(request);
  const startedAt = request.now();
  const download = (): Promise<string> =>
    repository.download().catch((error) => {
      const last = request.staleOk && !pinned ? repository.ready(Number.NEGATIVE_INFINITY) : undefined;
      if (codeOf(error) !== "role-fetch" || !last) throw error;
      stage.warn(`${error.message} Using the copy from before (${last.slice(0, 7)}).`);
      return last;
    });
  const commit =
    repository.ready(startedAt) ??
    (await withLock(join(repository.folder, "lock"), () => repository.ready(startedAt) ?? download(), {
      timeoutMs: 2 * FETCH_TIMEOUT_MS,
      signal: stage.signal,
      onWait: () => stage.update("waiting for another launch to fetch the role"),
    }));
  return { folder: join(repository.folder, commit), commit };
}
