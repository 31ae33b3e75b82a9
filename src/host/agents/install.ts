import { closeSync, fsyncSync, mkdirSync, openSync, readdirSync, renameSync, rmSync } from "node:fs";
import { join } from "node:path";
import { AGENTS } from "../../shared/agents/registry.ts";
import { JackinError } from "../../shared/errors.ts";
import type { Stage } from "../cockpit/progress.ts";
import type { CachedAgent, Installed } from "./layout.ts";
import type { Registry, Tarball } from "./registry.ts";
import { unpack } from "./unpack.ts";

const MAX_RETIRED = 5;

export interface InstallOptions {
  now: number;
  /** When the oldest instance that may be running was made. */
  oldestInstance: number;
  /** Instead of the latest. */
  version?: string;
}

const megabytes = (bytes: number): number => Math.round(bytes / 1e6);

/** Brings the cache to the registry's release. The caller holds the lock. No package script ever runs. */
export async function install(
  cached: CachedAgent,
  registry: Registry,
  { now, oldestInstance, version }: InstallOptions,
  stage: Pick<Stage, "update" | "signal">,
): Promise<Installed> {
  const { title, distribution } = AGENTS[cached.agent];
  const { packages, program } = distribution(cached.arch);
  const [main, ...others] = packages;
  stage.update(`Looking up ${title}`);
  const tarball = await registry.resolve(version ? { ...main, version } : main);
  const release = tarball.version;
  const target = join(cached.folder, release);
  const previous = cached.read();

  const fetchInto = (part: Tarball, folder: string, label: string): Promise<void> => {
    const body = registry.download(part, (bytes, total) =>
      total
        ? stage.update(`Downloading ${label} (${megabytes(total)} MB)`, bytes / total)
        : stage.update(`Downloading ${label}`),
    );
    return unpack(part, body, join(cached.staging, folder), stage.signal);
  };
  rmSync(cached.staging, { recursive: true, force: true });
  if (!cached.isComplete(target)) {
    try {
      await fetchInto(tarball, main.folder, `${title} ${release}`);
      for (const other of others) await fetchInto(await registry.resolve(other), other.folder, other.name);
      if (!cached.isComplete(cached.staging)) {
        throw new JackinError("agent-layout", `${title} ${release} is not laid out as this jackin expects.`, {
          fix: "Upgrade jackin.",
        });
      }
      // After a power cut, a record must not name a program that never reached the disk.
      const fd = openSync(join(cached.staging, program), "r");
      fsyncSync(fd);
      closeSync(fd);
      mkdirSync(cached.folder, { recursive: true });
      rmSync(target, { recursive: true, force: true });
      renameSync(cached.staging, target);
    } finally {
      rmSync(cached.staging, { recursive: true, force: true });
    }
  }

  // A running agent starts its own program again, for its search tools and helpers, so its release has to stay.
  const retired = [...(previous ? [{ release: previous.release, at: now }, ...previous.retired] : [])]
    .filter((old) => old.release !== release && old.at >= oldestInstance)
    .slice(0, MAX_RETIRED);
  const installed = { release, checkedAt: now, retired };
  cached.write(installed);
  for (const name of readdirSync(cached.folder)) {
    if (name === release || retired.some((old) => old.release === name)) continue;
    // Moved first, so that a kill cannot leave half a release that looks complete.
    renameSync(join(cached.folder, name), cached.staging);
    rmSync(cached.staging, { recursive: true });
  }
  return installed;
}
