import * as v from "valibot";
import { defineCall, defineEvent } from "../define.ts";

/** What the host did, as a sentence for the operator. */
export const Done = v.object({ notice: v.string(), failed: v.optional(v.boolean()) });
export type Notice = v.InferOutput<typeof Done>;

// From the daemon. Each spends one gesture of the operator's, and is refused with `no-gesture` otherwise.

export const OpenUrl = defineCall("host.open-url", v.object({ url: v.string() }), Done);
/** Shows a diagnostics log in the host's file manager. */
export const RevealLog = defineCall("host.reveal-log", v.object({ path: v.string() }), Done);

// From the host.

/** A toast. */
export const HostNotice = defineEvent(
  "host.notice",
  v.object({ text: v.string(), failed: v.optional(v.boolean(), false) }),
);
