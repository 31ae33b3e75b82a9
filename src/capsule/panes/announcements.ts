// What programs announce through OSC sequences, parsed from the text after the number.
import { cleanLine } from "../../shared/text.ts";
import type { PaneNotification, PaneReport } from "./pane.ts";

const MAX_TITLE = 256;
const MAX_BODY = 1024;
const MAX_WORD = 64;
const MAX_PATH = 4096;

function fromBase64(text: string): string {
  return Buffer.from(text, "base64").toString();
}

/** `key=value` pairs between colons. */
function pairs(text: string): Map<string, string> {
  return new Map(text.split(":", 32).map((pair) => [pair.split("=", 1)[0] ?? "", pair.slice(pair.indexOf("=") + 1)]));
}

function cleaned(text: string | undefined, limit: number): string | undefined {
  return cleanLine(text ?? "", limit) || undefined;
}

function integer(text: string | undefined): number | undefined {
  return text !== undefined && /^\d{1,9}$/.test(text) ? Number(text) : undefined;
}

function notification(title: string | undefined, body: string | undefined): PaneNotification | undefined {
  const [heading, text] = [cleaned(title, MAX_TITLE), cleaned(body, MAX_BODY)];
  if (text !== undefined) return { title: heading, body: text };
  return heading === undefined ? undefined : { title: undefined, body: heading };
}

export function cleanTitle(title: string): string {
  return cleanLine(title, MAX_TITLE);
}

/** OSC 7. Shells differ on whether they escape the path. */
export function parseDirectory(data: string): string | undefined {
  const path = /^(?:file|kitty-shell-cwd):\/\/[^/]*(\/.*)$/.exec(data)?.[1];
  if (path === undefined || path.length > MAX_PATH) return undefined;
  const decode = (run: string): string => Buffer.from(run.replaceAll("%", ""), "hex").toString();
  return cleaned(path.replace(/(?:%[\da-f]{2})+/gi, decode), MAX_PATH);
}

/** OSC 9 is a message, unless it starts with one of ConEmu's command numbers. */
export function parseMessage(data: string): PaneNotification | undefined {
  return /^(?:[1-9]|1[0-2])(?:;|$)/.test(data) ? undefined : notification(undefined, data);
}

/** OSC 9;4. */
export function parseProgress(data: string): PaneReport | undefined {
  const [command, state, percent] = data.split(";", 3);
  if (command !== "4") return undefined;
  const amount = integer(percent);
  return { type: "progress", state: integer(state) ?? 0, percent: amount && Math.min(amount, 100) };
}

/** OSC 777. */
export function parseRxvtNotification(data: string): PaneNotification | undefined {
  const [, title, body] = /^notify;([^;]*)(?:;(.*))?$/s.exec(data) ?? [];
  return notification(title, body);
}

/** OSC 52. A request to read the clipboard gives nothing. */
export function parseCopy(data: string): string | undefined {
  const payload = /^[a-z\d]*;([\w+/=-]+)$/.exec(data)?.[1];
  return (payload && fromBase64(payload)) || undefined;
}

/** OSC 133. */
export function parsePromptMark(data: string): PaneReport | undefined {
  const [mark, status] = data.split(";", 2);
  if (mark !== "A" && mark !== "B" && mark !== "C" && mark !== "D") return undefined;
  return { type: "prompt", mark, exitCode: mark === "D" ? integer(status) : undefined };
}

/** OSC 7501. */
export function parseState(data: string): PaneReport | undefined {
  const fields = pairs(data);
  const word = (key: string): string | undefined => cleaned(fields.get(key), MAX_WORD);
  const state = word("state");
  if (state === undefined) return undefined;
  const message = cleaned(fromBase64(fields.get("msg") ?? ""), MAX_BODY);
  return {
    type: "state",
    state,
    task: cleaned(fields.get("id"), MAX_TITLE),
    app: word("app"),
    kind: word("kind"),
    message,
  };
}

/** OSC 99, which may send one notification in several parts. */
export class KittyNotifications {
  #draft = { id: "", title: "", body: "" };

  add(data: string): PaneNotification | undefined {
    const cut = data.indexOf(";");
    if (cut < 0) return undefined;
    const fields = pairs(data.slice(0, cut));
    const part = fields.get("p") ?? "title";
    const id = fields.get("i") ?? "";
    if (id !== this.#draft.id) this.#draft = { id, title: "", body: "" };
    const draft = this.#draft;
    if (part === "title" || part === "body") {
      const payload = data.slice(cut + 1);
      draft[part] = (draft[part] + (fields.get("e") === "1" ? fromBase64(payload) : payload)).slice(0, MAX_BODY * 2);
    }
    if (fields.get("d") === "0") return undefined;
    this.#draft = { id: "", title: "", body: "" };
    return notification(draft.title, draft.body);
  }
}
