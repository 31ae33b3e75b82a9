import { JackinError } from "../../../shared/errors.ts";
import { shellQuote } from "../../../shared/text.ts";
import { describeEnding, preventEnding } from "../../instances/ending.ts";
import type { Ending, Manifest } from "../../instances/manifest.ts";
import { endedCleanly, type Observed } from "../../instances/state.ts";

export type Intent = "reconnect" | "new" | "shell";

export type Path = { kind: "connect" } | { kind: "rebuild" } | { kind: "refuse"; error: JackinError };

/** The `load` that recovers this instance, from any directory. */
export function loadCommand({ role, workspace, directory, agent, options }: Manifest): string {
  const words = [
    ...["jackin", "load", role.selector, workspace ?? directory],
    ...(role.branch ? ["--role-branch", role.branch] : []),
    ...(agent ? ["--agent", agent] : ["--shell"]),
    ...(options.isolate ? ["--isolate"] : []),
  ];
  return words.map(shellQuote).join(" ");
}

/** For an instance that ended in any way but cleanly. */
export function stoppedError(instance: Manifest, ending: Ending, detail?: string): JackinError {
  const recover = `Use \`${loadCommand(instance)}\` to recover it with its conversation, or \`jackin resume ${instance.id}\` to do so in the background.`;
  return new JackinError("instance-stopped", `Instance ${instance.id} ${describeEnding(ending)}.`, {
    detail,
    fix: [preventEnding(ending), recover].filter(Boolean).join("\n"),
  });
}

function refuse(code: string, message: string, fix: string): Path {
  return { kind: "refuse", error: new JackinError(code, message, { fix }) };
}

/** Which way `hardline` goes. It never starts a stopped container, and never revives an instance that ended well. */
export function hardlinePath(observed: Observed, intent: Intent): Path {
  const { instance, state } = observed;
  const name = `Instance ${instance.id}`;
  if (state.kind === "running") return { kind: "connect" };
  if (instance.phase === "preserved") {
    const fix = `Use \`${loadCommand(instance)}\` to go on with that work.`;
    return refuse("instance-ended", `${name} ended normally, and its unsaved work was kept.`, fix);
  }
  if (endedCleanly(observed)) {
    return refuse("instance-ended", `${name} ended normally.`, "Use `jackin load` to start a new session.");
  }
  if (state.kind === "unavailable") return { kind: "refuse", error: state.error };
  if (instance.phase === "starting") return refuse("instance-busy", `${name} is still starting.`, "Try again soon.");
  switch (state.kind) {
    case "stopped":
      return { kind: "refuse", error: stoppedError(instance, state.ending) };
    // A container that never started is what a rebuild leaves while it is under way, or when it is killed.
    case "created":
    case "missing":
      if (intent === "reconnect") return { kind: "rebuild" };
      return refuse(
        "instance-missing",
        `--${intent} needs a running instance, and the container of ${instance.id} is gone.`,
        `Run \`jackin hardline ${instance.id}\` first, to rebuild it.`,
      );
    case "paused":
      return refuse("instance-paused", `${name} is paused.`, `Run \`docker unpause ${instance.container}\` first.`);
    case "restarting":
    case "removing":
      return refuse("instance-busy", `${name} is ${state.kind}.`, "Try again soon.");
    case "dead":
      return refuse("instance-stopped", `${name} is not running.`, `Use \`${loadCommand(instance)}\` to recover it.`);
  }
}
