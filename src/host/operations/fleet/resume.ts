import type { Progress } from "../../cockpit/progress.ts";
import { loadConfig } from "../../config/load.ts";
import type { Manifest } from "../../instances/manifest.ts";
import type { Observed } from "../../instances/state.ts";
import { hardlinePath } from "../hardline/path.ts";
import type { Host } from "../host.ts";
import { isRecoverable } from "../launch/recovery.ts";
import { revive, savedProject } from "../launch/revive.ts";
import { observe } from "../observe.ts";
import { nothingMatches } from "../select.ts";

interface Resumed {
  instance: Manifest;
  /** False if it was running already. */
  started: boolean;
}

/** Whether something other than the operator ended it: a reboot, an engine restart, a crash. */
export function wasInterrupted(observed: Observed): boolean {
  const { instance, state } = observed;
  // Ejecting one that had crashed keeps the crash as its ending, so any ending without a container counts as ejected.
  const ejected = state.kind === "missing" && instance.ending !== null;
  return isRecoverable(observed) && instance.phase === "started" && !ejected;
}

/** Starts a dead instance in the background. Its daemon brings back the tabs and their conversations. */
export async function resume(host: Host, { id }: Pick<Manifest, "id">, progress: Progress): Promise<Resumed> {
  using _lock = await host.store.lock(id, { signal: progress.signal, timeoutMs: Infinity });
  // Another command may have resumed or purged it meanwhile.
  const dead = host.store.get(id);
  if (!dead) throw nothingMatches(id);
  const observed = { instance: dead, state: await observe(host, dead) };
  if (!isRecoverable(observed)) {
    const path = hardlinePath(observed, "reconnect");
    if (path.kind === "refuse") throw path.error;
    return { instance: dead, started: false };
  }
  const config = await loadConfig(host.paths, (text) => progress.warn(text));
  const project = await savedProject(host, config, dead);
  const revival = { config, project, options: dead.options, manner: { detached: true } };
  const { instance, link } = await revive(host, dead, revival, progress);
  await link.close();
  return { instance, started: true };
}
