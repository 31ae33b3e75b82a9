import { defineCommand } from "../../../shared/cli/command.ts";
import { print, warn } from "../../../shared/cli/output.ts";
import { JackinError, usageError } from "../../../shared/errors.ts";
import { type Draft, editWorkspace } from "../../config/edit.ts";
import { loadWorkspace, type Workspace } from "../../config/load.ts";
import { parseSource, redundantMounts } from "../../config/mounts.ts";
import { parseRoleSelector } from "../../config/selector.ts";
import { changeMounts, displacedMounts, writeMounts } from "../../config/workspace-edits.ts";
import { showPair } from "../../ports/pairs.ts";
import { openConfig } from "../config/common.ts";
import {
  assertSameMounts,
  changeList,
  confirmDrop,
  mountChanges,
  nameArgument,
  noteDropped,
  reviewMounts,
  settingFlags,
  tidyPorts,
  writeSettings,
  yesFlag,
} from "./common.ts";

function workdirMount({ mounts, workdir }: Workspace): string {
  if (mounts.some(({ src, dst }) => src === workdir && dst === workdir)) return workdir;
  throw new JackinError("no-mount", `No mount has ${workdir} as both source and destination.`, {
    fix: "Name the mount with --remove-destination.",
  });
}

export default defineCommand({
  description: "--mount replaces the mount at the same destination and keeps its isolation.",
  args: { name: nameArgument },
  flags: {
    ...settingFlags,
    "remove-destination": { value: "PATH", help: "Drop the mount at this container path", repeat: true },
    "no-workdir-mount": { help: "Drop the mount whose source and destination are the workdir" },
    "remove-allowed-role": { value: "ROLE", help: "Take a role off the allowed list", repeat: true },
    "remove-copy-ignored": { value: "PATH", help: "Stop copying this ignored file", repeat: true },
    "remove-host-port": { value: "PORT[:HOST_PORT]", help: "Stop giving it this port", repeat: true },
    "clear-default-role": { help: "Have no default role" },
    "clear-default-agent": { help: "Have no default agent" },
    "no-keep-awake": { help: "Undo --keep-awake" },
    "no-git-pull": { help: "Undo --git-pull" },
    prune: { help: "Also drop the mounts that were already redundant" },
    yes: yesFlag,
    "delete-isolated-state": { help: "Delete stopped instances whose isolated mount gets a new source" },
  },
  exclusive: [
    ["default-role", "clear-default-role"],
    ["default-agent", "clear-default-agent"],
    ["keep-awake", "no-keep-awake"],
    ["git-pull", "no-git-pull"],
  ],
  examples: [
    "jackin workspace edit shop --mount ~/docs:/docs:ro --default-agent codex",
    "jackin workspace edit shop --mount-isolation /shop=worktree --copy-ignored .env",
  ],
  async run({ args, flags }) {
    if (!Object.values(flags).some((value) => (Array.isArray(value) ? value.length > 0 : value))) {
      throw usageError("No change was given.", "See `jackin workspace edit --help`.");
    }
    const { paths, place, config } = await openConfig();
    const seen = await loadWorkspace(paths, config, args.name, warn);
    const remove = flags["remove-destination"].map((dst) => parseSource(dst, place));
    const changes = mountChanges(flags, place, flags["no-workdir-mount"] ? [...remove, workdirMount(seen)] : remove);
    const mounts = changeMounts(seen.mounts, changes);
    const displaced = displacedMounts(
      mounts,
      changes.add.map(({ dst }) => dst),
    );
    const dropped = flags.prune ? redundantMounts(mounts) : displaced;
    const kept = mounts.filter((mount) => !dropped.includes(mount));
    const roles = (typed: string[]): string[] => typed.map((role) => parseRoleSelector(role, place));

    const change = (draft: Draft, current: Workspace): void => {
      writeSettings(draft, flags, place);
      changeList(
        draft,
        "allowed_roles",
        current.allowed_roles,
        roles(flags["allowed-role"]),
        roles(flags["remove-allowed-role"]),
      );
      changeList(draft, "copy_ignored", current.copy_ignored, flags["copy-ignored"], flags["remove-copy-ignored"]);
      const ports = current.host_ports.map(showPair);
      changeList(draft, "host_ports", ports, tidyPorts(flags["host-port"]), tidyPorts(flags["remove-host-port"]));
      if (flags["clear-default-role"]) draft.remove(["default_role"]);
      if (flags["clear-default-agent"]) draft.remove(["default_agent"]);
      if (flags["no-keep-awake"]) draft.remove(["keep_awake", "enabled"]);
      if (flags["no-git-pull"]) draft.remove(["git_pull_on_entry"]);
      if (current.allowed_roles.length > 0 && !draft.get(["allowed_roles"]))
        warn("No allowed role is left, so any role may load.");
      if (Bun.deepEquals(seen.mounts, kept)) return;
      assertSameMounts(seen, current);
      writeMounts(draft, seen.mounts, kept);
    };

    reviewMounts(
      kept.filter((mount) => !seen.mounts.includes(mount)),
      paths,
    );
    await confirmDrop(displaced, flags.yes);
    const deleteState =
      changes.add.length > 0
        ? await (await import("./isolated-state.ts")).planIsolatedState(seen, kept, flags["delete-isolated-state"])
        : undefined;
    await editWorkspace(paths, seen.name, change);
    await deleteState?.();
    noteDropped(dropped);
    print(`Updated workspace ${seen.name}.`);
  },
});
