import * as v from "valibot";
import { EXTENDED } from "../../compositor/cell.ts";
import { cleanText } from "../../text.ts";
import { defineCall } from "../define.ts";
import { SessionId } from "./sessions.ts";

/** A preview holds this much of a pane: its left columns and its last rows. */
export const PREVIEW_LIMIT = { cols: 1000, rows: 200, runText: 64 } as const;

const upTo = (most: number): v.GenericSchema<number> =>
  v.pipe(v.number(), v.integer(), v.minValue(0), v.maxValue(most));
const Word = upTo(0xffffffff);

/** Cells of one style from a column on: column, text, and the two style words of `cell.ts`, without links. */
const Run = v.tuple([
  upTo(PREVIEW_LIMIT.cols),
  v.pipe(
    v.string(),
    v.maxLength(2 * PREVIEW_LIMIT.runText),
    v.transform((text) => cleanText(text).toWellFormed()),
  ),
  Word,
  v.pipe(
    Word,
    v.transform((bg) => (bg & ~EXTENDED) >>> 0),
  ),
]);
export type Run = v.InferOutput<typeof Run>;

const Picture = v.object({
  /** Down to the last row that holds the cursor or anything else. */
  lines: v.pipe(v.array(v.pipe(v.array(Run), v.maxLength(PREVIEW_LIMIT.cols))), v.maxLength(PREVIEW_LIMIT.rows)),
  cursor: v.nullable(v.object({ x: upTo(PREVIEW_LIMIT.cols), y: upTo(PREVIEW_LIMIT.rows) })),
  /** How the program wants its keys encoded. */
  keys: v.object({ kittyFlags: upTo(31), modifyOtherKeys: upTo(2), applicationCursor: v.boolean() }),
});
export type Picture = v.InferOutput<typeof Picture>;

/**
 * A pane's screen, as soon as its digest is other than `after`. So the capsule sends each change unasked, but never
 * one ahead of the reader. The answer is null if the pane ends, or a later call on this connection takes its place.
 */
export const NextPicture = defineCall(
  "preview.next",
  v.object({ id: SessionId, after: v.optional(v.number()) }),
  v.nullable(v.object({ digest: v.number(), picture: Picture })),
);
