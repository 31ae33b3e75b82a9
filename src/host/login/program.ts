import { join } from "node:path";
import { AGENTS, type AgentName } from "../../shared/agents/registry.ts";
import { ensureAgent } from "../agents/cache.ts";
import { CachedAgent } from "../agents/layout.ts";
import { loadNpmConfig } from "../agents/npmrc.ts";
import { Registry } from "../agents/registry.ts";
import { unpack } from "../agents/unpack.ts";
import type { Stage } from "../cockpit/progress.ts";
import type { Paths } from "../system/paths.ts";

const PATIENCE_MS = 60_000;

/** The agent's program for this machine. Linux uses the build that containers do; a Mac's goes into `scratch`. */
export async function fetchForHost(
  { paths, agent, scratch }: { paths: Paths; agent: AgentName; scratch: string },
  stage: Pick<Stage, "signal" | "update" | "warn">,
  { platform, arch: processor, env }: Pick<NodeJS.Process, "platform" | "arch" | "env"> = process,
): Promise<string> {
  const arch = processor === "arm64" ? "arm64" : "x64";
  const { title, distribution } = AGENTS[agent];
  if (platform !== "darwin") {
    const release = await ensureAgent({ paths, agent, arch, env }, stage);
    return join(new CachedAgent(paths, agent, arch).folder, release, distribution(arch).program);
  }
  const {
    packages: [main],
    program,
  } = distribution(arch, "darwin");
  const registry = new Registry(loadNpmConfig(paths.userHome, env), stage.signal, PATIENCE_MS);
  const tarball = await registry.resolve(main);
  const body = registry.download(tarball, (bytes, total) =>
    stage.update(`Downloading ${title}`, total ? bytes / total : undefined),
  );
  await unpack(tarball, body, join(scratch, main.folder), stage.signal);
  return join(scratch, program);
}
