import type { InputFilter } from "../../shared/attach/options.ts";
import type { Link } from "../../shared/protocol/link.ts";
import { MAX_PATH_TEXT, mayBecomePath } from "./image-paths.ts";

/**
 * Holds a paste back for as long as it may be one path, and offers the whole of it to `take`.
 * What is not taken goes on unchanged and in its place.
 */
export function watchPastes(link: Link, take: (text: string) => Promise<boolean>): InputFilter {
  let held: { start: Uint8Array; data: Buffer } | undefined;
  const release = async (taken: Promise<boolean> | false, earlier: Uint8Array[]): Promise<boolean> => {
    held = undefined;
    // Waiting also lets the loop send the keys that came before the paste.
    if (await taken) return false;
    link.sendTerminal(Buffer.concat(earlier));
    return true;
  };
  return (event) => {
    if (event.kind !== "paste") return true;
    if (event.phase === "start") {
      held = { start: Buffer.from(event.raw), data: Buffer.alloc(0) };
      return false;
    }
    if (!held) return true;
    const earlier = [held.start, held.data];
    if (event.phase === "end") return release(take(held.data.toString()), earlier);
    if (held.data.length + event.raw.length > MAX_PATH_TEXT) return release(false, earlier);
    held.data = Buffer.concat([held.data, event.raw]);
    return mayBecomePath(held.data.toString()) ? false : release(false, earlier);
  };
}
