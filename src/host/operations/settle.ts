import type { AttachOutcome } from "../../shared/attach/options.ts";
import { JackinError, messageOf } from "../../shared/errors.ts";
import type { Manifest } from "../instances/manifest.ts";
import { endedCleanly } from "../instances/state.ts";
import { fetchScratch } from "../isolation/scratch.ts";
import { stoppedError } from "./hardline/path.ts";
import { whyGone } from "./hardline/reach.ts";
import { type Host, siteOf } from "./host.ts";
import { observe } from "./observe.ts";
import { finalize } from "./teardown.ts";

type Settlement =
  | { kind: "running"; messages: string[] }
  | { kind: "ended"; messages: string[] }
  | { kind: "failed"; messages: string[]; error: JackinError };

// A daemon that said goodbye gives its panes some seconds to end; a dropped connection may mean nothing at all.
const EXIT_WAIT_MS = { goodbye: 30_000, lost: 2000 };

/** Brings the commits of `worktree` mounts to the host. A failure loses nothing, so it is only told. */
export function fetchCommits(host: Host, instance: Manifest, running: boolean): Promise<string[]> {
  return fetchScratch(siteOf(host, instance, running)).catch((error: unknown) => [
    `The commits of instance ${instance.id} were not fetched: ${messageOf(error)}`,
  ]);
}

/** What follows an attach. Only the engine's word that the daemon exited with 0 lets anything be removed. */
export async function settle(host: Host, attached: Manifest, { reason }: AttachOutcome): Promise<Settlement> {
  if (reason === "displaced") return { kind: "running", messages: [] };
  if (reason === "detached" || reason === "hangup") {
    return { kind: "running", messages: await fetchCommits(host, attached, true) };
  }
  const patience = AbortSignal.timeout(EXIT_WAIT_MS[reason === "lost" ? "lost" : "goodbye"]);
  await host.engine.waitContainer(attached.container, patience).catch(() => undefined);

  using _lock = await host.store.lock(attached.id);
  const instance = host.store.get(attached.id);
  if (!instance) host.store.forget(attached.id);
  if (!instance && reason !== "ended") {
    return {
      kind: "failed",
      messages: [],
      error: new JackinError("no-instance", `Instance ${attached.id} was purged.`),
    };
  }
  if (!instance || instance.phase === "finished") return { kind: "ended", messages: [] };
  const state = await observe(host, instance);
  if (state.kind === "missing" && state.ending?.kind === "ejected") {
    return { kind: "failed", messages: [], error: stoppedError(instance, state.ending) };
  }
  if (state.kind !== "running" && endedCleanly({ instance, state })) {
    return { kind: "ended", messages: await finalize(host, instance) };
  }
  if (state.kind === "stopped") host.store.save({ ...instance, ending: state.ending });
  return { kind: "failed", messages: [], error: await whyGone(host, instance) };
}
