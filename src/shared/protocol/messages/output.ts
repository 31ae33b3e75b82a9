import * as v from "valibot";
import { defineCall } from "../define.ts";
import { SessionId } from "./sessions.ts";

/**
 * A pane's screen, with what has scrolled off it since this connection last asked, or at first since text was last
 * sent to the pane. The first call is answered at once, and each later one when the pane has printed or ended.
 */
export const NextOutput = defineCall(
  "output.next",
  v.object({ id: SessionId }),
  v.object({ text: v.string(), ended: v.boolean() }),
);
