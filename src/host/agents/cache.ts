import { mkdirSync } from "node:fs";
import type { Arch } from "../../shared/agents/agent.ts";
import { AGENTS, type AgentName } from "../../shared/agents/registry.ts";
import { type Clock, systemClock } from "../../shared/clock.ts";
import { CONTAINER } from "../../shared/container/paths.ts";
import { JackinError, messageOf } from "../../shared/errors.ts";
import { acquireLock, tryLock } from "../../shared/lock.ts";
import type { Stage } from "../cockpit/progress.ts";
import type { Additions } from "../engine/additions.ts";
import { InstanceStore } from "../instances/store.ts";
import { runInBackground } from "../system/background.ts";
import type { Paths } from "../system/paths.ts";
import { CachedAgent, cacheFolder, type Installed } from "./layout.ts";

const CHECK_EVERY_MS = 6 * 3_600_000;
const PATIENCE_MS = { cached: 10_000, missing: 60_000 };
const DOWNLOAD_WAIT_MS = 3_600_000;

export interface AgentRequest {
  paths: Paths;
  agent: AgentName;
  /** The engine's. */
  arch: Arch;
  /** Ask the registry now, even if the agent is cached. */
  rebuild?: boolean | undefined;
  env?: Record<string, string | undefined>;
  clock?: Clock;
}

type Reporter = Pick<Stage, "signal" | "update" | "warn">;

/** The whole cache is mounted, so that an agent which is fetched later appears in running instances. */
export function agentCacheAdditions(paths: Paths, arch: Arch): Additions {
  const source = cacheFolder(paths, arch);
  mkdirSync(source, { recursive: true });
  return { mounts: [{ kind: "bind", source, target: CONTAINER.agents, readonly: true }] };
}

/** Resolves to the cached version, fetching one if there is none. A cached agent never waits on the network. */
export async function ensureAgent(request: AgentRequest, stage: Reporter): Promise<string> {
  const { paths, agent, arch, rebuild, clock = systemClock } = request;
  const cached = new CachedAgent(paths, agent, arch);
  const warm = rebuild ? undefined : cached.read();
  if (warm && cached.hasLauncher(warm)) {
    try {
      if (Math.abs(clock.wall() - warm.checkedAt) > CHECK_EVERY_MS) refreshInBackground(cached, clock);
    } catch (error) {
      stage.warn(`${AGENTS[agent].title} stays at ${warm.release}. ${messageOf(error)}`);
    }
    return warm.release;
  }
  const { title } = AGENTS[agent];
  using _lock = await acquireLock(cached.lock, {
    timeoutMs: DOWNLOAD_WAIT_MS,
    signal: stage.signal,
    onWait: () => stage.update(`Waiting for another jackin to download ${title}`),
  });
  const installed = cached.read();
  if (installed) cached.write(installed);
  if (installed && !rebuild) return installed.release;
  try {
    return (await fetchLatest(request, cached, installed, stage)).release;
  } catch (error) {
    stage.signal.throwIfAborted();
    if (installed) {
      stage.warn(`${title} stays at ${installed.release}. ${messageOf(error)}`);
      return installed.release;
    }
    if (!(error instanceof JackinError)) throw error;
    throw new JackinError(error.code, `${title} could not be fetched. ${error.message}`, { ...error, cause: error });
  }
}

async function fetchLatest(
  { paths, env = process.env, clock = systemClock }: AgentRequest,
  cached: CachedAgent,
  installed: Installed | undefined,
  stage: Reporter,
): Promise<Installed> {
  const [{ install }, { Registry }, { loadNpmConfig }] = await Promise.all([
    import("./install.ts"),
    import("./registry.ts"),
    import("./npmrc.ts"),
  ]);
  const patience = installed ? PATIENCE_MS.cached : PATIENCE_MS.missing;
  const registry = new Registry(loadNpmConfig(paths.userHome, env), stage.signal, patience);
  const started = new InstanceStore(paths)
    .list()
    .instances.filter((instance) => instance.phase !== "preserved")
    .map((instance) => Date.parse(instance.createdAt));
  return install(cached, registry, { now: clock.wall(), oldestInstance: Math.min(...started) }, stage);
}

/** In a process of its own, so that unpacking never delays a key, and the download outlives this command. */
function refreshInBackground(cached: CachedAgent, clock: Clock): void {
  {
    using lock = tryLock(cached.lock);
    const installed = lock && cached.read();
    if (!installed) return;
    cached.write({ ...installed, checkedAt: clock.wall() });
  }
  runInBackground("fetch-agent", cached.agent, "--arch", cached.arch);
}
