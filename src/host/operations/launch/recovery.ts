import type { Manifest } from "../../instances/manifest.ts";
import { endedCleanly, isLive, type Observed } from "../../instances/state.ts";

/** What `load` was asked for, as far as it tells one instance from another. */
export interface Wanted {
  workspace: string | null;
  directory: string;
  workdir: string;
  role: string;
  branch: string | null;
  /** Nothing for any agent, and null for a shell. */
  agent: string | null | undefined;
  isolate: boolean;
}

export interface Neighbours {
  /** Of any role. */
  live: Observed[];
  /** The dead instances that this `load` may resume, newest first. */
  matching: Observed[];
  /** Dead ones of another role, agent or isolation. */
  others: Observed[];
}

function inProject(instance: Manifest, { workspace, directory }: Wanted): boolean {
  return instance.workspace === workspace && (workspace !== null || instance.directory === directory);
}

export function isRecoverable(observed: Observed): boolean {
  const { instance, state } = observed;
  if (isLive(state) || state.kind === "unavailable" || state.kind === "removing") return false;
  return instance.phase === "preserved" || (instance.phase === "started" && !endedCleanly(observed));
}

function matches({ role, agent, options, workdir, workspace }: Manifest, wanted: Wanted): boolean {
  const sameRole = role.selector === wanted.role && role.branch === wanted.branch;
  const sameAgent = wanted.agent === undefined ? agent !== null : agent === wanted.agent;
  // A moved directory keeps its old place in the container, so only a destination that was typed must agree.
  const samePlace = workspace !== null || wanted.workdir === wanted.directory || workdir === wanted.workdir;
  return sameRole && sameAgent && samePlace && options.isolate === wanted.isolate;
}

/** The instances of the project that is being loaded. */
export function neighbours(all: readonly Observed[], wanted: Wanted): Neighbours {
  const here = all.filter(({ instance }) => inProject(instance, wanted));
  const dead = here.filter(isRecoverable);
  return {
    live: here.filter(({ instance, state }) => state.kind === "running" && instance.phase === "started"),
    matching: dead.filter(({ instance }) => matches(instance, wanted)),
    others: dead.filter(({ instance }) => !matches(instance, wanted)),
  };
}
