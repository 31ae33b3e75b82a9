import { JackinError } from "../../../shared/errors.ts";
import type { Link } from "../../../shared/protocol/link.ts";
import type { ClientRole } from "../../../shared/protocol/messages/hello.ts";
import { connectWhenReady, tryConnect } from "../../client/connect.ts";
import type { Manifest } from "../../instances/manifest.ts";
import { ensureRelay } from "../../ports/grants.ts";
import { endpointOf, type Host } from "../host.ts";
import { lastWords, observe } from "../observe.ts";
import { hardlinePath, type Intent, stoppedError } from "./path.ts";

// A paused container accepts a connection and never answers it; past this, the engine is asked.
const PROMPT_ANSWER_MS = 1000;

/** Why a daemon that should have answered did not. */
export async function whyGone(host: Host, instance: Manifest): Promise<JackinError> {
  const state = await observe(host, instance);
  if (state.kind === "stopped" && state.ending.kind !== "clean") {
    return stoppedError(instance, state.ending, await lastWords(host, instance));
  }
  const path = hardlinePath({ instance, state }, "shell");
  if (path.kind === "refuse" && state.kind !== "missing") return path.error;
  return new JackinError("connection-lost", `The connection to instance ${instance.id} was lost.`, {
    fix: `Run \`jackin hardline ${instance.id}\`.`,
  });
}

/** Whatever reaches an instance brings back a relay that was killed, as at a logout. */
function withRelay({ store }: Host, { id }: Manifest, link: Link): Link {
  ensureRelay(id, store.folders(id));
  return link;
}

/** A link to the instance's daemon, or word that its container must be rebuilt first. Any other state is thrown. */
export async function reach(
  host: Host,
  instance: Manifest,
  intent: Intent,
  role: ClientRole,
): Promise<Link | "rebuild"> {
  const endpoint = endpointOf(host, instance);
  if (instance.phase === "started" && !instance.ending) {
    // A daemon that answers proves that its container runs, so the usual case needs no question to the engine.
    const options = { role, timeoutMs: PROMPT_ANSWER_MS, socketOnly: endpoint.transport === "socket" };
    const link = await tryConnect(endpoint, options);
    if (link) return withRelay(host, instance, link);
  }
  const state = await observe(host, instance);
  const path = hardlinePath({ instance, state }, intent);
  if (path.kind === "rebuild") return "rebuild";
  if (path.kind === "refuse" && state.kind !== "stopped") throw path.error;
  if (path.kind === "refuse") throw await whyGone(host, instance);
  return reachRunning(host, instance, role);
}

/** For an instance that was just seen running. */
export async function reachRunning(host: Host, instance: Manifest, role: ClientRole): Promise<Link> {
  const link = await connectWhenReady(endpointOf(host, instance), role);
  if (!link) throw await whyGone(host, instance);
  return withRelay(host, instance, link);
}
