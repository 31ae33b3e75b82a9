import * as v from "valibot";
import type { StoredFormat } from "../files.ts";
import { GitContext } from "../protocol/messages/git.ts";
import { ListAgents } from "../protocol/messages/sessions.ts";
import { SessionStatus } from "../protocol/messages/status.ts";

const schema = v.object({
  sessions: v.array(SessionStatus),
  ...ListAgents.result.entries,
  git: v.optional(GitContext),
});

/** In the state folder. The daemon keeps it current, so that a listing needs no connection and no exec. */
export const STATUS_FILE = "status.json";
export const STATUS_FORMAT: StoredFormat<typeof schema> = { name: "status file", version: 1, schema };
export type Published = v.InferOutput<typeof schema>;
