import { copyFileSync, linkSync, mkdirSync, readdirSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import { TOOL_CACHE } from "../../scripts/tools.ts";
import { install } from "../../src/host/agents/install.ts";
import { CachedAgent } from "../../src/host/agents/layout.ts";
import { loadNpmConfig } from "../../src/host/agents/npmrc.ts";
import { Registry } from "../../src/host/agents/registry.ts";
import { resolvePaths } from "../../src/host/system/paths.ts";
import type { Arch } from "../../src/shared/agents/agent.ts";
import type { AgentName } from "../../src/shared/agents/registry.ts";
import { withLock } from "../../src/shared/lock.ts";
import type { Sandbox } from "./sandbox.ts";

const PINNED: Record<AgentName, string> = {
  claude: "2.1.358",
  codex: "0.177.4",
  opencode: "1.19.5",
  amp: "0.0.1790142911-g7618fb",
  kimi: "2.11.1",
};

const ARCH = process.arch as Arch;

/** The pinned release's folder. It is downloaded once for the machine. */
export async function pinnedAgent(agent: AgentName): Promise<string> {
  const version = PINNED[agent];
  const cached = new CachedAgent({ cache: `${TOOL_CACHE}/pinned/${agent}-${version}` }, agent, ARCH);
  const download = async () => {
    if (cached.read()) return;
    const { signal } = new AbortController();
    const registry = new Registry(loadNpmConfig(homedir(), process.env), signal, 60_000);
    await install(cached, registry, { now: Date.now(), oldestInstance: 0, version }, { signal, update() {} });
  };
  await withLock(cached.lock, download, { timeoutMs: 600_000 });
  return join(cached.folder, version);
}

function linkTree(from: string, to: string): void {
  mkdirSync(to, { recursive: true });
  for (const entry of readdirSync(from, { withFileTypes: true })) {
    const [source, target] = [join(from, entry.name), join(to, entry.name)];
    try {
      (entry.isDirectory() ? linkTree : linkSync)(source, target);
    } catch (error) {
      // Where /tmp is a file system of its own.
      if (error.code !== "EXDEV") throw error;
      copyFileSync(source, target);
    }
  }
}

/** Puts the real, pinned agents in the sandbox's cache as hard links, so that `load` fetches nothing. */
export async function cacheAgents(sandbox: Sandbox, ...agents: AgentName[]): Promise<void> {
  for (const agent of agents) {
    const cached = new CachedAgent(resolvePaths(sandbox.env), agent, ARCH);
    linkTree(await pinnedAgent(agent), join(cached.folder, PINNED[agent]));
    cached.write({ release: PINNED[agent], checkedAt: Date.now(), retired: [] });
  }
  // Also hands the new files to the sandbox's user.
  sandbox.write("home/.npmrc", "registry=none-in-tests\n");
}
