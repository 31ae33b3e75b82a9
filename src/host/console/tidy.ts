import { note, warn } from "../../shared/cli/output.ts";
import type { Cancel, Clock } from "../../shared/clock.ts";
import { messageOf } from "../../shared/errors.ts";
import type { Fleet } from "../operations/fleet/fleet.ts";
import type { Host } from "../operations/host.ts";
import { openInstances, repair, repairFor } from "../operations/repair.ts";

/** A terminal that was attached when its instance ended cleans up itself, and should be the one to tell of it. */
const HEAD_START_MS = 2000;

/** Clears away what ended with nobody attached, as the next `load` would, so that it leaves the list. */
export function keepTidy(host: Host, fleet: Fleet, clock: Clock): Cancel {
  const due = new Map<string, Cancel>();
  const soon = (key: string, work: () => Promise<unknown>): void => {
    due.get(key)?.();
    const run = (): void => {
      due.delete(key);
      work().catch((error: unknown) => warn(messageOf(error)));
    };
    due.set(key, clock.after(HEAD_START_MS, run));
  };
  // A damaged manifest has no row, so a warning is all that shows of it.
  soon("", () => openInstances(host, warn));
  const stop = fleet.changed.on(({ id, member }) => {
    if (member && repairFor(member)) soon(id, async () => (await repair(host, id)).map((message) => note(message)));
  });
  return () => {
    stop();
    for (const cancel of due.values()) cancel();
  };
}
