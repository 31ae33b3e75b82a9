import { closeSync, constants, fchownSync, fstatSync, openSync, readlinkSync } from "node:fs";
import { CONTAINER } from "../../shared/container/paths.ts";
import { TOOLS_FORMAT, toolsPlanPath } from "../../shared/container/tools.ts";
import { readStored } from "../../shared/files.ts";

/** Gives the project's volumes to the operator. It runs as root, before any pane. */
export function ownVolumes({ uid, gid }: { uid: number; gid: number }): void {
  for (const path of readStored(toolsPlanPath(CONTAINER.config), TOOLS_FORMAT)?.volumes ?? []) {
    const fd = openSync(path, constants.O_RDONLY | constants.O_DIRECTORY);
    // Another instance can write the folders above it, so a link there is not followed.
    if (readlinkSync(`/proc/self/fd/${fd}`) === path && fstatSync(fd).uid !== uid) fchownSync(fd, uid, gid);
    closeSync(fd);
  }
}
