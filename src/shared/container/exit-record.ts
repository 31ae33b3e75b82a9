import * as v from "valibot";
import type { StoredFormat } from "../files.ts";

const schema = v.object({
  /** Only `exit` (the Exit action) and `last-tab` are clean, and only they give exit status 0. */
  reason: v.picklist(["exit", "last-tab", "signal", "failed-start"]),
  /** The signal, the error, or how the last session failed. */
  message: v.optional(v.pipe(v.string(), v.maxLength(4096))),
  /** The last lines of a last session that failed. */
  rows: v.optional(v.array(v.string())),
  /** Milliseconds since the epoch. */
  at: v.number(),
});

/** In `CONTAINER.state`. A starting daemon deletes it, so a stopped container without one crashed or was killed. */
export const EXIT_RECORD_FILE = "daemon-exit.json";
export const EXIT_RECORD: StoredFormat<typeof schema> = { name: "exit record", version: 1, schema };
export type ExitRecord = v.InferOutput<typeof schema>;
