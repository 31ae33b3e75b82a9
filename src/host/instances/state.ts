import type { JackinError } from "../../shared/errors.ts";
import type { Ending, Manifest } from "./manifest.ts";

/** What has become of an instance's container. */
export type State =
  | { kind: "running" | "paused" | "restarting" | "removing" | "created" | "dead" }
  | { kind: "stopped"; code: number; ending: Ending }
  | { kind: "missing"; ending: Ending | null }
  /** Its engine does not answer, or is not the one in use, so nothing is known. */
  | { kind: "unavailable"; error: JackinError };

export interface Observed {
  instance: Manifest;
  state: State;
}

export function stateLabel(state: State): string {
  if (state.kind !== "stopped") return state.kind;
  return state.ending.kind === "out-of-memory" ? "stopped oom_killed" : `stopped exit:${state.code}`;
}

/** Its processes exist. */
export function isLive({ kind }: State): boolean {
  return kind === "running" || kind === "paused" || kind === "restarting";
}

export function endingIn(state: State): Ending | null {
  return "ending" in state ? state.ending : null;
}

export function endedCleanly({ instance, state }: Observed): boolean {
  return instance.phase === "starting" || instance.phase === "started" ? endingIn(state)?.kind === "clean" : true;
}
