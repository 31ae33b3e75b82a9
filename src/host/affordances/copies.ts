import { pathsIn } from "../../shared/affordances/typed-paths.ts";
import type { Bridge } from "./bridge.ts";
import { copyOnHost } from "./clipboard.ts";
import { MAX_PATH_TEXT, mayBecomePath } from "./image-paths.ts";

/** Whether this text names a path that the capsule itself has put on the clipboard. */
export type IsOwnCopy = (text: string) => boolean;

/** Without the differences that a trip through a clipboard or a terminal can make. */
function pathsNamed(text: string): string[] {
  const line = text
    .replace(/\p{Cc}/gu, "")
    .toWellFormed()
    .normalize()
    .trim();
  return line.length <= MAX_PATH_TEXT && mayBecomePath(line) ? pathsIn(line) : [];
}

/** Sends copies through the host's clipboard tool. The attach loop has already tied each to a key or click. */
export function serveCopies({ session, desktop }: Bridge): IsOwnCopy {
  const copied = new Set<string>();
  let turn = Promise.resolve(false);
  session.copyWith((text) => {
    for (const path of pathsNamed(text)) copied.add(path);
    // In order, so that a triple click's line wins over its word.
    turn = turn.then(() => copyOnHost(desktop, text));
    return turn;
  });
  return (text) => pathsNamed(text).some((path) => copied.has(path));
}
