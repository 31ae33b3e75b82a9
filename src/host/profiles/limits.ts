import { JackinError } from "../../shared/errors.ts";
import type { Grants, Profile } from "../config/docker.ts";
import type { EngineInfo } from "../engine/engine.ts";
import type { Limits } from "../engine/spec.ts";

const MIB = 2 ** 20;
const GIB = 2 ** 30;
const LEAST_MEMORY = 64 * MIB;
const RESERVED_SHARE = 0.75;

const ROOMY: Limits = { memoryBytes: 16 * GIB, cpus: 4, pids: 2048, openFiles: 8192 };
const DEFAULTS: Record<Profile, Limits> = {
  locked: { memoryBytes: 4 * GIB, cpus: 2, pids: 512, openFiles: 2048 },
  hardened: ROOMY,
  standard: ROOMY,
  compat: {},
};

export function badGrant(message: string, fix: string): JackinError {
  return new JackinError("bad-grant", message, { fix });
}

function clamp(value: number | undefined, most: number): number | undefined {
  return value && Math.min(value, most);
}

/** A limit that the engine cannot apply is an error if it was asked for, and a warning if it is only a default. */
export function resolveLimits(
  profile: Profile,
  grants: Grants,
  engine: EngineInfo,
): { limits: Limits; warnings: string[] } {
  const defaults = DEFAULTS[profile];
  const warnings: string[] = [];
  const wanted = {
    memory: grants.memory ?? clamp(defaults.memoryBytes, engine.memoryBytes),
    cpus: clamp(grants.cpus ?? defaults.cpus, engine.cpus),
    pids: grants.pids ?? defaults.pids,
  };
  if (wanted.memory && wanted.memory < LEAST_MEMORY) {
    throw badGrant(
      `The memory grant is only ${wanted.memory} bytes.`,
      'Grant at least "64M"; an agent needs about "1G".',
    );
  }
  if (wanted.memory && grants.memory_reservation && grants.memory_reservation > wanted.memory) {
    const message = `memory_reservation is above the memory limit of ${Math.floor(wanted.memory / MIB)}M.`;
    throw badGrant(message, "Lower memory_reservation or raise memory in [docker.grants].");
  }
  if (grants.cpus && grants.cpus > engine.cpus) {
    warnings.push(`The cpus grant is ${grants.cpus}, but the engine has ${engine.cpus}.`);
  }
  const lacking = (["memory", "cpus", "pids"] as const).filter((key) => wanted[key] && !engine.enforces[key]);
  if (lacking.length > 0) {
    const message = `This engine cannot limit ${lacking.join(", ")}.`;
    if (profile === "locked" || profile === "hardened" || lacking.some((key) => grants[key])) {
      throw new JackinError("limit-unenforceable", message, {
        fix: "Give the engine those cgroup controllers, or use the standard profile with no grant for them.",
      });
    }
    warnings.push(`${message} The instance runs without that limit.`);
    for (const key of lacking) wanted[key] = undefined;
  }
  const reservation = grants.memory_reservation ?? (wanted.memory && Math.floor(wanted.memory * RESERVED_SHARE));
  const limits = {
    memoryBytes: wanted.memory,
    memoryReservationBytes: engine.enforces.memory ? reservation : undefined,
    cpus: wanted.cpus,
    pids: wanted.pids,
    openFiles: grants.nofile ?? defaults.openFiles,
  };
  return { limits, warnings };
}
