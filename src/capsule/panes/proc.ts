import { readFileSync } from "node:fs";
import type { ForegroundProcess } from "./pane.ts";

/** A process may end at any moment, or belong to another user. */
export function inspect<T>(look: () => T): T | undefined {
  try {
    return look();
  } catch {
    return undefined;
  }
}

export function processAt(pid: number): ForegroundProcess | undefined {
  return inspect(() => ({
    pid,
    name: readFileSync(`/proc/${pid}/comm`, "utf8").trimEnd(),
    argv: readFileSync(`/proc/${pid}/cmdline`, "utf8").replace(/\0+$/, "").split("\0"),
  }));
}
