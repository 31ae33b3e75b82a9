import type { Engine } from "../engine/engine.ts";
import { homeLabel } from "../engine/labels.ts";
import type { Labels } from "../engine/spec.ts";
import type { Paths } from "../system/paths.ts";

/** On a volume that outlives instances: the key of its project. */
export const PROJECT_LABEL = "dev.jackin.project";

/** An engine has one set of names for every jackin home, so the home is part of each. */
export function volumeName(paths: Paths, owner: string, purpose: string): string {
  const digest = Bun.SHA256.hash(JSON.stringify([homeLabel(paths), owner, purpose]), "hex").slice(0, 16);
  return `jk-${owner.split("-")[0]}-${purpose.replace(/.*\/\.?/, "").replace(/\W/g, "")}-${digest}`;
}

/** The engine would make a missing volume itself, but without the labels by which `prune` finds it. */
export async function ensureVolumes(
  engine: Engine,
  wanted: readonly { name: string; labels: Labels }[],
): Promise<void> {
  const existing = new Set(wanted.length > 1 ? (await engine.listVolumes()).map(({ name }) => name) : []);
  for (const { name, labels } of wanted) if (!existing.has(name)) await engine.createVolume(name, labels);
}

/** By project, the volumes of those that `used` does not name. */
export async function unusedVolumes(engine: Engine, used: readonly string[]): Promise<Map<string, string[]>> {
  const unused = new Map<string, string[]>();
  for (const { name, labels } of await engine.listVolumes()) {
    const project = labels[PROJECT_LABEL];
    if (project && !used.includes(project)) unused.set(project, [...(unused.get(project) ?? []), name]);
  }
  return unused;
}
