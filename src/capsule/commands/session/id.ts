import { usageError } from "../../../shared/errors.ts";

export function sessionId(typed: string): number {
  if (/^\s*0*[1-9]\d{0,9}\s*$/.test(typed)) return Number(typed);
  throw usageError(`"${typed}" is not a session ID.`, "IDs count from 1; `jackin-capsule status` lists them.");
}
