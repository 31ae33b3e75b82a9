import * as v from "valibot";
import { VERSION } from "../../version.ts";
import { defineCall } from "../define.ts";
import type { Link } from "../link.ts";

/** Raised only when an old peer would misread a message. New calls and optional fields need no new number. */
export const PROTOCOL = 1;

/** An `attach` connection may do all that a `controller` may; an `observer` only reads. */
const ClientRole = v.picklist(["attach", "controller", "observer"]);
export type ClientRole = v.InferOutput<typeof ClientRole>;

/** The first call on every connection. */
export const Hello = defineCall(
  "hello",
  v.object({ protocol: v.number(), version: v.string(), role: ClientRole }),
  v.object({ version: v.string(), instanceId: v.string() }),
);

/** Further calls may follow at once, without waiting for the answer. Greeting again in the same role is harmless. */
export function greet(link: Link, role: ClientRole, timeoutMs?: number): Promise<v.InferOutput<typeof Hello.result>> {
  return link.call(Hello, { protocol: PROTOCOL, version: VERSION, role }, { timeoutMs });
}
