import { EXIT, JackinError, usageError } from "../../../shared/errors.ts";
import type { Link } from "../../../shared/protocol/link.ts";
import type { ClientRole } from "../../../shared/protocol/messages/hello.ts";
import { cleanLine } from "../../../shared/text.ts";
import { reachLive } from "../../operations/fleet/reach.ts";
import { openHost } from "../../operations/host.ts";
import { selectOne } from "../../operations/select.ts";

export const selector = { help: "An instance ID, a container name or a role", required: true } as const;
export const sessionFlag = {
  value: "N",
  help: "The session (default: the oldest agent, else the oldest pane)",
} as const;
export const timeoutFlag = { value: "SECONDS", help: "Give up after this long, with exit status 124" } as const;

/** What a timer can hold: 24 days. */
const MAX_SECONDS = 2_000_000;

export function parseSession(typed: string | undefined): number | undefined {
  if (typed === undefined) return undefined;
  if (/^\s*0*[1-9]\d{0,9}\s*$/.test(typed)) return Number(typed);
  throw usageError(
    `--session cannot be "${cleanLine(typed, 40)}".`,
    "Sessions count from 1; `jackin status ID` lists them.",
  );
}

export function parseSeconds(typed: string | undefined): number | undefined {
  if (typed === undefined) return undefined;
  const seconds = Number(/^\s*(\d+\.?\d*|\.\d+)\s*s?\s*$/i.exec(typed)?.[1]);
  if (seconds > 0 && seconds <= MAX_SECONDS) return seconds;
  throw usageError(`--timeout cannot be "${cleanLine(typed, 40)}".`, `Give seconds, above 0 and up to ${MAX_SECONDS}.`);
}

export function timedOut(seconds: number): JackinError {
  return new JackinError("timeout", `Timed out after ${seconds} s.`, { exit: EXIT.timeout });
}

/** Does one thing over a link to the running instance that a selector means. */
export async function withInstance(
  typed: string,
  role: ClientRole,
  work: (link: Link, id: string) => Promise<void>,
): Promise<void> {
  const host = openHost();
  const instance = await selectOne(host, typed);
  const link = await reachLive(host, instance, role);
  await work(link, instance.id).finally(() => link.destroy());
}
