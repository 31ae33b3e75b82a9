import type { ClientRole } from "../../../shared/protocol/messages/hello.ts";
import type { Progress } from "../../cockpit/progress.ts";
import { loadConfig } from "../../config/load.ts";
import type { Manifest } from "../../instances/manifest.ts";
import { isInteractive } from "../../terminal/prompts.ts";
import { currentDirectory, isDirectory } from "../directories.ts";
import type { Host } from "../host.ts";
import { revive, savedProject } from "../launch/revive.ts";
import type { Started } from "../launch/start.ts";
import { nothingMatches } from "../select.ts";
import { findMovedDirectory } from "./moved-directory.ts";
import { reach } from "./reach.ts";

/** Makes a new container for an instance whose own was deleted. */
export async function rebuild(host: Host, { id }: Manifest, role: ClientRole, progress: Progress): Promise<Started> {
  using _lock = await host.store.lock(id, { signal: progress.signal, timeoutMs: Number.POSITIVE_INFINITY });
  // Another command may have rebuilt or purged it meanwhile.
  const instance = host.store.get(id);
  if (!instance) throw nothingMatches(id);
  const link = await reach(host, instance, "reconnect", role);
  if (link !== "rebuild") return { instance, link };

  const detached = role !== "attach";
  const moved = instance.workspace === null && !isDirectory(instance.directory) && !detached && isInteractive();
  const directory = moved
    ? await findMovedDirectory(instance.directory, currentDirectory(), host.paths.userHome)
    : undefined;
  const config = await loadConfig(host.paths, (text) => progress.warn(text));
  const project = await savedProject(host, config, instance, directory);
  const started = await revive(
    host,
    instance,
    { config, project, options: instance.options, manner: { detached } },
    progress,
  );
  progress.notice(
    `Instance ${id} has a new container. Its mounts and conversations are back; what was installed in the old one is not.`,
  );
  return started;
}
