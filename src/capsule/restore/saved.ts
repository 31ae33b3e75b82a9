import * as v from "valibot";
import type { StoredFormat } from "../../shared/files.ts";
import { SessionId } from "../../shared/protocol/messages/sessions.ts";
import { Conversation } from "../../shared/protocol/messages/status.ts";
import { MAX_TABS } from "../layout/tabs.ts";
import type { Tree } from "../layout/tree.ts";

const Count = v.pipe(v.number(), v.safeInteger(), v.minValue(0));

const TreeSchema: v.GenericSchema<Tree> = v.union([
  SessionId,
  v.object({
    axis: v.picklist(["x", "y"]),
    ratio: v.pipe(v.number(), v.minValue(0), v.maxValue(1)),
    first: v.lazy(() => TreeSchema),
    second: v.lazy(() => TreeSchema),
  }),
]);

const SavedPane = v.object({
  id: SessionId,
  cwd: v.string(),
  /** Absent for a shell or a command. */
  agent: v.optional(v.string()),
  /** `last` is one that the agent has not named; absent if it has had none. */
  conversation: v.optional(v.union([v.literal("last"), Conversation])),
  /** Its last lines, as plain text. An agent draws its own again. */
  history: v.optional(v.string()),
});
export type SavedPane = v.InferOutput<typeof SavedPane>;

const Tab = v.object({
  codename: v.string(),
  name: v.optional(v.string()),
  root: TreeSchema,
  focus: SessionId,
  zoomed: v.boolean(),
});

const schema = v.object({
  size: v.object({ cols: Count, rows: Count }),
  tabs: v.object({
    list: v.pipe(v.array(Tab), v.maxLength(MAX_TABS)),
    active: Count,
    codenames: v.object({ offset: Count, issued: Count }),
  }),
  panes: v.array(SavedPane),
});

/** All that a daemon needs to carry on from one that did not end cleanly. */
export type Saved = v.InferOutput<typeof schema>;
export const SAVED_FORMAT: StoredFormat<typeof schema> = { name: "saved layout", version: 1, schema };

export function savedPath(stateFolder: string): string {
  return `${stateFolder}/layout.json`;
}
