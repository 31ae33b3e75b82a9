import { basename, join } from "node:path";
import { writeAtomic } from "../../../shared/files.ts";
import {
  inspectUntrusted,
  linkUntrusted,
  renameUntrusted,
  unlinkUntrusted,
  writeUntrusted,
} from "../../untrusted/files.ts";
import type { Change } from "./compare.ts";

/** Renames rather than deletes, since it may hold work. */
function setAside(root: string, path: string): boolean {
  const name = `${basename(path)}.disabled`;
  const taken = inspectUntrusted(root, `${path}.disabled`, 0).kind !== "missing";
  return renameUntrusted(root, path, taken ? `${name}-${crypto.randomUUID().slice(0, 8)}` : name);
}

function disable(root: string, { path, role, content }: Change["now"]): void {
  // Under any name, a folder with a HEAD is still a repository to a Git that runs inside it.
  if (content.kind === "folder") setAside(root, join(path, "HEAD"));
  if (role === "module") setAside(root, join(path, "config"));
  if (role === "module" || basename(path).toLowerCase() === ".git") setAside(root, path);
}

/** Undoes one change, and keeps a copy of what it replaces under `backup`. A second scan tells whether it worked. */
export function undoChange(root: string, { now, undo }: Change, backup: string): void {
  if (undo === "nothing") return;
  if (undo === "disable") {
    disable(root, now);
    return;
  }
  const { path, content } = now;
  if (content.kind === "file")
    writeAtomic(join(backup, path.replaceAll("/", "%").slice(-200)), Buffer.from(content.text, "latin1"));
  if (content.kind === "folder" || content.kind === "unreadable") setAside(root, path);
  if (undo.kind === "file") writeUntrusted(root, path, Buffer.from(undo.text, "latin1"), undo.mode);
  else unlinkUntrusted(root, path);
  if (undo.kind === "link") linkUntrusted(root, path, undo.target);
}
