import { chmodSync, existsSync } from "node:fs";
import { join } from "node:path";
import * as v from "valibot";
import type { Arch } from "../../shared/agents/agent.ts";
import { AGENTS, type AgentName } from "../../shared/agents/registry.ts";
import { CONTAINER } from "../../shared/container/paths.ts";
import { codeOf } from "../../shared/errors.ts";
import { readStored, readText, writeAtomic, writeStored } from "../../shared/files.ts";
import { shellQuote } from "../../shared/text.ts";
import type { Paths } from "../system/paths.ts";

const Installed = v.object({
  /** The agent's version. */
  release: v.string(),
  /** When the registry was last asked for a newer one. */
  checkedAt: v.number(),
  /** Earlier releases, newest first, which a running instance may still use. */
  retired: v.array(v.object({ release: v.string(), at: v.number() })),
});
export type Installed = v.InferOutput<typeof Installed>;

export const AGENT_FORMAT = { name: "agent record", version: 1, schema: Installed };

/** What containers mount, read-only. */
export function cacheFolder(paths: Pick<Paths, "cache">, arch: Arch): string {
  return join(paths.cache, "agents", `linux-${arch}`);
}

/** One agent's place in the cache. Change it only under `lock`. */
export class CachedAgent {
  /** Holds one folder for each release. */
  readonly folder: string;
  /** Out of containers' sight, and on the same file system. */
  readonly staging: string;
  readonly lock: string;
  readonly #launcher: string;
  readonly #record: string;

  constructor(
    paths: Pick<Paths, "cache">,
    readonly agent: AgentName,
    readonly arch: Arch,
  ) {
    const cache = cacheFolder(paths, arch);
    this.folder = join(cache, agent);
    this.staging = `${cache}-${agent}.partial`;
    this.lock = `${cache}-${agent}.lock`;
    this.#record = `${cache}-${agent}.json`;
    this.#launcher = join(cache, "bin", agent);
  }

  /** Whether a release's folder has the files that start the agent. */
  isComplete(folder: string): boolean {
    const { program, script } = AGENTS[this.agent].distribution(this.arch);
    return [program, script?.path ?? ""].every((path) => existsSync(join(folder, path)));
  }

  /** Nothing if it has to be fetched. */
  read(): Installed | undefined {
    try {
      const installed = readStored(this.#record, AGENT_FORMAT);
      return installed && this.isComplete(join(this.folder, installed.release)) ? installed : undefined;
    } catch (error) {
      if (codeOf(error) === "damaged-file") return undefined;
      throw error;
    }
  }

  /** Makes this the release that new panes start. */
  write(installed: Installed): void {
    writeStored(this.#record, AGENT_FORMAT, installed);
    writeAtomic(this.#launcher, this.#launcherText(installed), { mode: 0o755 });
    // A container may run as another user than the operator.
    chmodSync(join(this.#launcher, ".."), 0o755);
  }

  /** False after a kill between the two writes, or once jackin starts the agent differently. */
  hasLauncher(installed: Installed): boolean {
    return readText(this.#launcher) === this.#launcherText(installed);
  }

  #launcherText({ release }: Installed): string {
    const { program, script } = AGENTS[this.agent].distribution(this.arch);
    const root = `${CONTAINER.agents}/${this.agent}/${release}`;
    const argv = [`${root}/${program}`, ...(script ? [...script.flags, `${root}/${script.path}`] : [])];
    const command = argv.map(shellQuote).join(" ");
    return `#!/bin/sh
jackin_exports=$(${CONTAINER.capsule} prepare ${this.agent} -- ${command}) || exit
eval "$jackin_exports"
exec ${command} "$@"
`;
  }
}
