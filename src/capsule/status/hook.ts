// An agent waits for its hooks, so this loads no other module: the usual ones would double the time of a call.
import type { InferInput } from "valibot";
import type { KIND } from "../../shared/protocol/frame.ts";
import type { PROTOCOL } from "../../shared/protocol/messages/hello.ts";
import type { ReportEvent } from "../../shared/protocol/messages/status.ts";

const CALL: typeof KIND.call = 3;
const OUR_PROTOCOL: typeof PROTOCOL = 1;
const HEADER = 9;
const TIMEOUT_MS = 2000;
const MOST_MESSAGE = 4096;

export interface HookFlags {
  event: string;
  message?: string | undefined;
  conversation?: string | undefined;
  "payload-stdin"?: boolean;
}

/** The flags of a call that is plainly right. Any other is left to the full command, which explains it. */
export function plainFlags(words: readonly string[]): HookFlags | undefined {
  const flags: Partial<HookFlags> = {};
  for (let index = 0; index < words.length; index++) {
    const [, name, attached] = /^--(event|message|conversation)(?:=(.+))?$/s.exec(words[index] ?? "") ?? [];
    if (words[index] === "--payload-stdin") flags["payload-stdin"] = true;
    else if (name && (attached ?? /^[^-]/.test(words[++index] ?? "")))
      flags[name as "event"] = attached ?? words[index];
    else return undefined;
  }
  return flags.event === undefined ? undefined : { ...flags, event: flags.event };
}

function callFrame(id: number, name: string, body: object): Buffer {
  const frame = Buffer.from(" ".repeat(HEADER) + JSON.stringify({ name, body }));
  frame.writeUInt32BE(frame.length - HEADER, 0);
  frame[4] = CALL;
  frame.writeUInt32BE(id, 5);
  return frame;
}

/** Resolves once both calls are answered. */
function deliver(unix: string, report: InferInput<typeof ReportEvent.params>): Promise<void> {
  const hello = callFrame(1, "hello", { protocol: OUR_PROTOCOL, version: "hook", role: "observer" });
  let held = Buffer.alloc(0);
  let owed = 2;
  return new Promise((resolve, reject) => {
    Bun.connect({
      unix,
      socket: {
        open: (socket) => void socket.write(Buffer.concat([hello, callFrame(2, "status.report", report)])),
        close: () => reject(new Error("The daemon hung up.")),
        data(_, chunk) {
          held = Buffer.concat([held, chunk]);
          while (held.length >= HEADER && held.length >= HEADER + held.readUInt32BE(0)) {
            const end = HEADER + held.readUInt32BE(0);
            const { error } = JSON.parse(held.toString("utf8", HEADER, end));
            held = held.subarray(end);
            if (error) reject(new Error(`${error.message} ${error.fix ?? ""}`));
            else if (--owed === 0) resolve();
          }
        },
      },
    }).catch(() => reject(new Error(`No daemon answers at ${unix}.`)));
  });
}

async function report(flags: HookFlags): Promise<void> {
  const { JACKIN_SESSION_ID: session, JACKIN_STATUS_SOCKET: socket } = process.env;
  if (!/^\d+$/.test(session ?? "")) throw new Error("JACKIN_SESSION_ID names no session, so this is not a pane.");
  const payload = Object(flags["payload-stdin"] && (await Bun.stdin.json().catch(() => undefined)));
  const text = (value: unknown): string | undefined =>
    typeof value === "string" ? value.slice(0, MOST_MESSAGE) : undefined;
  const id = text(flags.conversation ?? payload.session_id);
  await deliver(socket || (await import("../daemon/places.ts")).places().agentSocket, {
    id: Number(session),
    event: flags.event.slice(0, 64),
    message: text(flags.message ?? payload.message),
    conversation: id ? { id, transcript: text(payload.transcript_path) } : undefined,
    sender: process.pid,
  });
}

/** A failure is only a warning, since a hook's exit status can stop an agent. */
export async function sendReport(flags: HookFlags): Promise<void> {
  const late = Bun.sleep(TIMEOUT_MS).then(() => Promise.reject(new Error("It took over 2 s.")));
  await Promise.race([report(flags), late]).catch(async (error: Error) => {
    (await import("../../shared/cli/output.ts")).warn(`Nothing was reported. ${error.message}`);
  });
}
