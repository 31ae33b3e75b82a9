import * as v from "valibot";
import { defineEvent } from "../define.ts";

/** From the daemon: whether the terminal should report repeats and releases. They would double every other pane's input. */
export const KeyReleases = defineEvent("keyboard.releases", v.object({ wanted: v.boolean() }));
