import { messageOf } from "../../shared/errors.ts";
import { instancesWithResources } from "../engine/instance-resources.ts";
import { LABEL } from "../engine/spec.ts";
import type { Manifest } from "../instances/manifest.ts";
import { endedCleanly, isLive, type Observed } from "../instances/state.ts";
import type { Host } from "./host.ts";
import { observe, observeAll } from "./observe.ts";

const teardown = () => import("./teardown.ts");

type Repair = "adopt" | "undo" | "erase-if-idle" | "finalize";

/** What is left to do for an instance that no command is working on. */
export function repairFor(observed: Observed): Repair | undefined {
  const { instance, state } = observed;
  if (state.kind === "unavailable" || instance.phase === "preserved") return undefined;
  if (instance.phase === "starting") {
    if (instance.runtime === null || state.kind === "created") return "undo";
    return state.kind === "missing" ? "erase-if-idle" : "adopt";
  }
  return endedCleanly(observed) && !isLive(state) ? "finalize" : undefined;
}

/** Does nothing while another command holds the instance. Gives what the operator should be told. */
export async function repair(host: Host, id: string): Promise<string[]> {
  using lock = host.store.tryLock(id);
  if (!lock) return [];
  // Judged afresh: whoever held the lock before may have done the job.
  const instance = host.store.get(id);
  if (!instance) host.store.forget(id);
  if (!instance) return [];
  try {
    switch (repairFor({ instance, state: await observe(host, instance) })) {
      case "adopt":
        host.store.save({ ...instance, phase: "started" });
        return [];
      case "undo":
        await (await teardown()).undoLaunch(host, instance);
        return [];
      case "erase-if-idle":
        await (await teardown()).eraseIfIdle(host, instance);
        return [];
      case "finalize":
        return await (await teardown()).finalize(host, instance);
      case undefined:
        return [];
    }
  } catch (error) {
    return [`Instance ${id} could not be cleaned up, and is kept: ${messageOf(error)}`];
  }
}

/** The open instances, once killed launches are undone. It costs nothing when there are none. */
export async function openInstances(host: Host, warn: (text: string) => void): Promise<Manifest[]> {
  const { instances, unreadable } = host.store.list();
  for (const { id, error } of unreadable) {
    const fix = error.code === "newer-format" ? error.fix : `To give up on it: jackin eject ${id} --purge`;
    warn(`${error.message} ${fix}`);
  }
  const starting = instances.filter(({ phase }) => phase === "starting");
  if (starting.length === 0) return instances;
  await Promise.all(starting.map(({ id }) => repair(host, id)));
  return host.store.list().instances;
}

/** Undoes killed launches, and finalizes instances that ended cleanly with nobody attached. */
export async function repairAll(host: Host): Promise<{ observed: Observed[]; messages: string[] }> {
  const observed = await observeAll(host, host.store.list().instances);
  const due = observed.filter(repairFor);
  if (due.length === 0) return { observed, messages: [] };
  const messages = (await Promise.all(due.map(({ instance }) => repair(host, instance.id)))).flat();
  return { observed: await observeAll(host, host.store.list().instances), messages };
}

/**
 * Removes what has no manifest, as when the engine completed a request of a launch that had been killed and undone.
 * A running role container is never such a leftover. Gives the IDs that it cleared.
 */
export async function sweepOrphans(host: Host): Promise<string[]> {
  const { engine, store } = host;
  const owners = await instancesWithResources(engine);
  const containers = [...owners].every((id) => store.has(id)) ? [] : await engine.listContainers();
  for (const { labels, state } of containers) {
    if (labels[LABEL.kind] === "role" && state !== "created") owners.delete(labels[LABEL.instance] ?? "");
  }
  // Asked after the listing, since a manifest is written before its first resource is made.
  const orphans = [...owners].filter((id) => !store.has(id));
  for (const id of orphans) await (await teardown()).removeResources(host, id);
  return orphans;
}
