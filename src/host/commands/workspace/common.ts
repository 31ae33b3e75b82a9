import { existsSync } from "node:fs";
import { AGENT_NAMES } from "../../../shared/agents/registry.ts";
import type { Invocation } from "../../../shared/cli/command.ts";
import { note, warn } from "../../../shared/cli/output.ts";
import { cancelled, JackinError, usageError } from "../../../shared/errors.ts";
import type { Draft } from "../../config/edit.ts";
import { fold } from "../../config/fields.ts";
import type { Workspace } from "../../config/load.ts";
import { refuseIsolatedSecrets, sensitiveReason } from "../../config/mount-checks.ts";
import {
  combineMounts,
  describeMount,
  ISOLATIONS,
  type Isolation,
  type Mount,
  type Place,
  parseMountSpec,
  parseSource,
} from "../../config/mounts.ts";
import { parseRoleSelector } from "../../config/selector.ts";
import type { MountChanges } from "../../config/workspace-edits.ts";
import { parsePair, showPair } from "../../ports/pairs.ts";
import type { Paths } from "../../system/paths.ts";
import { confirm, isInteractive } from "../../terminal/prompts.ts";

export const nameArgument = { help: "The workspace's name", required: true } as const;
export const yesFlag = { short: "y", help: "Drop covered mounts without asking" } as const;

/** The flags that `create` and `edit` share. */
export const settingFlags = {
  workdir: { value: "PATH", help: "Where panes start, in the container" },
  mount: { value: "SRC[:DST][:ro]", help: "A host path to mount", repeat: true },
  "mount-isolation": { value: "DST=MODE", help: "shared, worktree or clone for the mount at DST", repeat: true },
  "allowed-role": { value: "ROLE", help: "Allow only the roles so named", repeat: true },
  "default-role": { value: "ROLE", help: "The role when `load` names none" },
  "default-agent": { value: "AGENT", choices: AGENT_NAMES, help: "The agent when `load` names none" },
  "copy-ignored": { value: "PATH", help: "An ignored file to copy into isolated checkouts", repeat: true },
  "host-port": { value: "PORT[:HOST_PORT]", help: "A port of this machine that answers inside", repeat: true },
  "keep-awake": { help: "Keep a Mac awake while an instance runs" },
  "git-pull": { help: "Pull the mounted repositories at launch" },
} as const;

type SettingFlags = Invocation<typeof settingFlags>["flags"];

function parseIsolation(typed: string, place: Place): [string, Isolation] {
  const split = typed.lastIndexOf("=");
  const mode = ISOLATIONS.find((name) => name === fold(typed.slice(split + 1)));
  if (split < 1 || !mode)
    throw usageError(`--mount-isolation cannot be "${typed}".`, `Use DST=${ISOLATIONS.join("|")}.`);
  return [parseSource(typed.slice(0, split), place), mode];
}

export function mountChanges(flags: SettingFlags, place: Place, remove: string[] = []): MountChanges {
  const add = flags.mount.map((spec) => parseMountSpec(spec, place));
  combineMounts(add);
  return { add, remove, isolation: new Map(flags["mount-isolation"].map((typed) => parseIsolation(typed, place))) };
}

/** Adds to and takes from a list, and leaves no empty one behind. */
export function changeList(
  draft: Draft,
  key: string,
  current: readonly string[],
  add: string[],
  drop: string[] = [],
): void {
  if (add.length + drop.length === 0) return;
  const absent = drop.find((item) => !current.includes(item));
  if (absent !== undefined) {
    throw new JackinError("not-listed", `${absent} is not in ${key}.`, {
      fix: "`jackin workspace show` lists what is.",
    });
  }
  const items = [...new Set([...current, ...add])].filter((item) => !drop.includes(item));
  if (items.length > 0) draft.set([key], items);
  else draft.remove([key]);
}

export function tidyPorts(typed: string[]): string[] {
  return typed.map(parsePair).map(showPair);
}

/** Writes the flags that hold one value. */
export function writeSettings(draft: Draft, flags: SettingFlags, place: Place): void {
  if (flags.workdir !== undefined) draft.set(["workdir"], parseSource(flags.workdir, place));
  if (flags["default-role"] !== undefined) {
    draft.set(["default_role"], parseRoleSelector(flags["default-role"], place));
    // The last role beats the default, so the new default would otherwise have no effect.
    draft.remove(["last_role"]);
  }
  if (flags["default-agent"]) draft.set(["default_agent"], flags["default-agent"]);
  if (flags["git-pull"]) draft.set(["git_pull_on_entry"], true);
  if (flags["keep-awake"]) draft.set(["keep_awake", "enabled"], true);
}

/** Says now what a launch would otherwise say later. */
export function reviewMounts(mounts: readonly Mount[], paths: Paths): void {
  refuseIsolatedSecrets(mounts, paths);
  for (const { src } of mounts) {
    const reason = sensitiveReason(src, paths);
    if (reason) warn(`${src} ${reason}; every launch will ask before mounting it.`);
    if (!existsSync(src)) warn(`${src} does not exist yet; launches fail until it does.`);
  }
}

export async function confirmDrop(mounts: readonly Mount[], yes: boolean): Promise<void> {
  if (mounts.length === 0 || yes) return;
  const detail = mounts.map(describeMount).join("\n");
  if (!isInteractive()) {
    throw new JackinError("confirmation-needed", "Another mount covers these, so they would be dropped:", {
      detail,
      fix: "Add --yes to accept.",
    });
  }
  if (!(await confirm({ message: "Another mount covers these. Drop them?", detail }))) throw cancelled();
}

export function noteDropped(mounts: readonly Mount[]): void {
  for (const mount of mounts) note(`Dropped the redundant mount ${describeMount(mount)}: another one covers it.`);
}

/** What was confirmed outside the lock must still hold inside it. */
export function assertSameMounts(seen: Workspace, current: Workspace): void {
  if (Bun.deepEquals(seen.mounts, current.mounts)) return;
  throw new JackinError("changed-meanwhile", `The mounts of ${seen.name} changed meanwhile.`, {
    fix: "Run the command again.",
  });
}

export function summaryJson({ name, workdir, mounts, allowed_roles, default_role, default_agent }: Workspace): object {
  const defaults = { default_role: default_role ?? null, default_agent: default_agent ?? "claude" };
  return { name, workdir, mounts: mounts.length, allowed_roles, ...defaults };
}
