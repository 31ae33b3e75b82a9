import { JackinError } from "../../shared/errors.ts";
import type { ContainerSpec, Labels, Mount } from "./spec.ts";

/** What one launch step adds to the role container. */
export interface Additions {
  mounts?: readonly Mount[];
  env?: Record<string, string>;
  labels?: Labels;
}

/**
 * A later variable or label wins, but NO_PROXY lists are joined. Two mounts at one path are an error; parents come
 * before what is inside them.
 */
export function mergeAdditions(...all: readonly Additions[]): Required<Additions> {
  const mounts = new Map<string, Mount>();
  for (const mount of all.flatMap((additions) => additions.mounts ?? [])) {
    const other = mounts.get(mount.target);
    // A scratch folder only makes a path writable, which any other mount there decides for itself.
    if (other && mount.kind === "tmpfs") continue;
    if (other && other.kind !== "tmpfs" && !Bun.deepEquals(other, mount)) {
      throw new JackinError("mount-conflict", `Two mounts have the destination ${mount.target}.`, {
        fix: "Give one of them another destination.",
      });
    }
    mounts.set(mount.target, mount);
  }
  const env: Record<string, string> = Object.assign({}, ...all.map((additions) => additions.env));
  const direct = all
    .flatMap(({ env }) => [env?.NO_PROXY, env?.no_proxy])
    .flatMap((list) => list?.match(/[^\s,]+/g) ?? []);
  if (direct.length > 0) env.NO_PROXY = env.no_proxy = [...new Set(direct)].join(",");
  return {
    mounts: [...mounts.values()].sort((a, b) => a.target.length - b.target.length),
    env,
    labels: Object.assign({}, ...all.map((additions) => additions.labels)),
  };
}

export function withAdditions(spec: ContainerSpec, ...all: readonly Additions[]): ContainerSpec {
  return { ...spec, ...mergeAdditions(spec, ...all) };
}
