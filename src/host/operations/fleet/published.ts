import { parseStored } from "../../../shared/files.ts";
import type { SessionStatus } from "../../../shared/protocol/messages/status.ts";
import { STATUS_FILE, STATUS_FORMAT } from "../../../shared/status-file.ts";
import { readUntrusted } from "../../untrusted/files.ts";
import type { Host } from "../host.ts";

const LIMIT = 1024 * 1024;

/** The sessions of a live instance, as its daemon last wrote them down. A pane can write that file, so only show it. */
export function publishedSessions({ store }: Pick<Host, "store">, id: string): SessionStatus[] | undefined {
  try {
    const text = readUntrusted(store.folders(id).state, STATUS_FILE, LIMIT);
    return text === undefined ? undefined : parseStored(text, STATUS_FORMAT, STATUS_FILE).sessions;
  } catch {
    return undefined;
  }
}
