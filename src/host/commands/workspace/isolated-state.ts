import { note } from "../../../shared/cli/output.ts";
import { cancelled, JackinError } from "../../../shared/errors.ts";
import type { Workspace } from "../../config/load.ts";
import type { Mount } from "../../config/mounts.ts";
import { isLive } from "../../instances/state.ts";
import { openHost } from "../../operations/host.ts";
import { observe } from "../../operations/observe.ts";
import { eject, purge } from "../../operations/remove.ts";
import { confirm, isInteractive } from "../../terminal/prompts.ts";

/**
 * An isolated checkout belongs to the source that it was made from, so a new source needs its instances gone.
 * Gives the step that removes them, to be run once the edit is saved.
 */
export async function planIsolatedState(
  workspace: Workspace,
  after: readonly Mount[],
  accepted: boolean,
): Promise<() => Promise<void>> {
  const host = openHost();
  const fresh = after.filter(({ src, dst }) => !workspace.mounts.some((old) => old.dst === dst && old.src === src));
  const moved = (old: Mount): boolean =>
    old.isolation !== "shared" && fresh.some(({ src, dst }) => dst === old.dst && src !== old.src);
  const affected = host.store
    .list()
    .instances.filter((instance) => instance.workspace === workspace.name && instance.mounts.some(moved));
  for (const instance of affected) {
    const state = await observe(host, instance);
    if (state.kind === "unavailable") throw state.error;
    if (!isLive(state)) continue;
    throw new JackinError("instance-running", `Instance ${instance.id} is running on a checkout of the old source.`, {
      fix: `Exit it, or run \`jackin eject ${instance.id}\`, then try again.`,
    });
  }
  if (affected.length > 0 && !accepted) {
    const detail = `${affected.map(({ id }) => id).join(", ")}\nUnsaved work in them goes to a bundle that is kept for 30 days.`;
    if (!isInteractive()) {
      throw new JackinError("confirmation-needed", "These instances have a checkout of the old source:", {
        detail,
        fix: "Add --delete-isolated-state to delete them.",
      });
    }
    if (!(await confirm({ message: "Delete the instances with a checkout of the old source?", detail })))
      throw cancelled();
  }
  return async () => {
    for (const instance of affected) {
      for (const message of [...(await eject(host, instance)), ...(await purge(host, instance, true))]) note(message);
      note(`Deleted instance ${instance.id}.`);
    }
  };
}
