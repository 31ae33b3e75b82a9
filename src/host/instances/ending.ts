import { constants } from "node:os";
import type { Ending } from "./manifest.ts";

export interface Exit {
  code: number;
  oomKilled: boolean;
  memoryBytes: number | null;
  /** The daemon left because its last session failed. */
  sessionFailed?: boolean;
}

const SIGNAL_BASE = 128;
// What an engine records for a container that was running when the engine itself was killed.
const ENGINE_LOST = 255;

export function endingOf({ code, oomKilled, memoryBytes, sessionFailed }: Exit): Ending {
  const signal = Object.entries(constants.signals).find(([, number]) => number === code - SIGNAL_BASE)?.[0];
  // The engine sets its flag when any process was killed for memory, even if the daemon lived on for days.
  // The kernel usually picks the agent, whose death then ends the daemon in good order.
  if (oomKilled && (signal === "SIGKILL" || sessionFailed)) return { kind: "out-of-memory", limitBytes: memoryBytes };
  if (code === 0) return { kind: "clean" };
  return signal ? { kind: "signal", signal } : { kind: "crash", code };
}

function size(bytes: number): string {
  return bytes % 2 ** 30 === 0 ? `${bytes / 2 ** 30}G` : `${Math.round(bytes / 2 ** 20)}M`;
}

/** Completes "The instance …". */
export function describeEnding(ending: Ending): string {
  switch (ending.kind) {
    case "clean":
      return "ended normally";
    case "ejected":
      return "was ejected";
    case "signal":
      return `was stopped by ${ending.signal}`;
    case "crash":
      return ending.code === ENGINE_LOST ? "was cut off when its engine stopped" : `crashed with status ${ending.code}`;
    case "out-of-memory":
      return `ran out of memory${ending.limitBytes ? ` at its limit of ${size(ending.limitBytes)}` : ""}`;
  }
}

/** How to keep it from happening again, where jackin knows. */
export function preventEnding(ending: Ending): string | undefined {
  if (ending.kind !== "out-of-memory") return undefined;
  if (!ending.limitBytes) return "It had no limit of its own: give the engine more memory.";
  return `To raise the limit, set memory = "${size(ending.limitBytes * 2)}" under [docker.grants] in config.toml or the workspace's file.`;
}
