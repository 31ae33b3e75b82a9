import { join } from "node:path";
import { tryLock } from "../../shared/lock.ts";
import { runInBackground } from "../system/background.ts";
import type { Host } from "./host.ts";
import { observeAll } from "./observe.ts";

const CHECK_EVERY_MS = 15_000;

/** Starts the watcher in the background. Only macOS needs one; a second one ends at once. */
export function startKeepAwake(): void {
  if (process.platform !== "darwin") return;
  runInBackground("keep-awake");
}

async function anyWantsIt(host: Host): Promise<boolean> {
  const wanting = host.store.list().instances.filter(({ keepAwake }) => keepAwake);
  return (await observeAll(host, wanting)).some(({ state }) => state.kind === "running");
}

/** Holds one `caffeinate` for as long as any instance that asks for it runs, attached or not. */
export async function keepAwake(host: Host, { program = "caffeinate", pauseMs = CHECK_EVERY_MS } = {}): Promise<void> {
  // Asked again once the lock is free, since a launch may just have found it taken.
  while (await anyWantsIt(host)) {
    using lock = tryLock(join(host.paths.root, "locks", "keep-awake"));
    if (!lock) return;
    // With -w it also ends if this process is killed.
    await using _caffeinate = Bun.spawn([program, "-imsu", "-w", String(process.pid)]);
    do await Bun.sleep(pauseMs);
    while (await anyWantsIt(host));
  }
}
