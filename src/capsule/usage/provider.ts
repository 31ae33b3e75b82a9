import * as v from "valibot";
import { QuotaWindow } from "../../shared/protocol/messages/usage.ts";
import type { Subscription } from "./login.ts";

export type Answer =
  | { kind: "windows"; windows: QuotaWindow[] }
  /** `retryAfterMs` is the provider's own wish. */
  | { kind: "refused" | "limited" | "failed"; problem: string; retryAfterMs?: number | undefined };

const TIMEOUT_MS = 10_000;
const LARGEST_REPLY = 256 * 1024;

/** `Retry-After` is a number of seconds, or a date. */
function retryAfter(header: string | null, now: number): number | undefined {
  const ms = /^\d+(\.\d+)?$/.test(header ?? "") ? Number(header) * 1000 : Date.parse(header ?? "") - now;
  return ms > 0 ? ms : undefined;
}

function refusal({ status, headers }: Response, host: string, now: number): Answer {
  const retryAfterMs = retryAfter(headers.get("retry-after"), now);
  if (status === 401) return { kind: "refused", problem: `${host} no longer takes this login. Sign in again.` };
  if (status === 429) return { kind: "limited", problem: `${host} limits how often it is asked.`, retryAfterMs };
  const why = status === 403 ? ": this token may not read quota, or the network policy forbids it" : "";
  return { kind: "failed", problem: `${host} answered HTTP ${status}${why}.`, retryAfterMs };
}

async function readBody({ body }: Response): Promise<string> {
  const chunks: Uint8Array[] = [];
  let size = 0;
  for await (const chunk of body ?? []) {
    size += chunk.length;
    if (size > LARGEST_REPLY) return "";
    chunks.push(chunk);
  }
  return Buffer.concat(chunks).toString();
}

/** Asks the provider once. No text of an error or reply is passed on, since either may quote the token. */
export async function askProvider({ api, url, token, headers }: Subscription, now: number): Promise<Answer> {
  const signal = AbortSignal.timeout(TIMEOUT_MS);
  let body: string;
  try {
    const all = { ...headers, accept: "application/json", authorization: `Bearer ${token}` };
    const response = await fetch(url, { headers: all, redirect: "manual", keepalive: false, signal });
    if (!response.ok) {
      await response.body?.cancel();
      return refusal(response, api.host, now);
    }
    body = await readBody(response);
  } catch {
    const what = signal.aborted ? `did not answer in ${TIMEOUT_MS / 1000} s` : "cannot be reached from this container";
    return { kind: "failed", problem: `${api.host} ${what}.` };
  }
  try {
    return {
      kind: "windows",
      windows: v.parse(v.pipe(v.array(QuotaWindow), v.nonEmpty()), api.windows(JSON.parse(body))),
    };
  } catch {
    return { kind: "failed", problem: `${api.host} named no quota window in its answer.` };
  }
}
