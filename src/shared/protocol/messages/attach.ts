import * as v from "valibot";
import { defineCall, defineEvent } from "../define.ts";
import { NewSession, SessionId } from "./sessions.ts";

const Cells = v.pipe(v.number(), v.integer(), v.minValue(0), v.maxValue(65535));
const Size = v.object({ cols: Cells, rows: Cells });
export type Size = v.InferOutput<typeof Size>;

/** What the operator's terminal can show. */
const Capabilities = v.object({
  trueColour: v.boolean(),
  /** Mode 2026. */
  sync: v.boolean(),
  /** OSC 8. */
  hyperlinks: v.boolean(),
  /** SGR 4:n and 58. */
  underlineStyle: v.boolean(),
  /** OSC 22. */
  pointerShapes: v.boolean(),
});
export type Capabilities = v.InferOutput<typeof Capabilities>;

const Binding = v.nullable(v.object({ key: v.string(), mods: v.number() }));
/** The only keys that the multiplexer takes; `null` is off. */
const Keys = v.object({ palette: Binding, prefix: Binding });
export type Keys = v.InferOutput<typeof Keys>;

/** Makes this connection the active client. From then on, each terminal frame that it sends ends on a whole event. */
export const Attach = defineCall(
  "attach",
  v.object({
    size: Size,
    capabilities: Capabilities,
    keys: Keys,
    /** Who is attaching, for the client that it displaces: "jackin hardline (process 71)". */
    name: v.string(),
    /** Whether the client carries out host actions. */
    hostActions: v.optional(v.boolean(), false),
    /** The terminal answers no queries, so the first tab need not wait for its colours. */
    silent: v.optional(v.boolean(), false),
    /** A new tab, which takes focus. */
    open: v.optional(v.omit(NewSession.params, ["focus"])),
    focus: v.optional(SessionId),
  }),
  v.object({}),
);
export type AttachRequest = v.InferOutput<typeof Attach.params>;

// From the client.

export const Resize = defineEvent("attach.resize", Size);
/** The client has lost the screen's content, and needs all of it again. */
export const Redraw = defineEvent("attach.redraw", v.object({}));

// From the daemon. The client rebuilds each effect from these values; none travels in a terminal frame.

/** The last message before the daemon closes the connection. */
export const Goodbye = defineEvent(
  "attach.goodbye",
  v.variant("reason", [
    v.object({ reason: v.literal("detached") }),
    v.object({ reason: v.literal("displaced"), by: v.string() }),
    /** Exit was chosen, or the last tab ended well. */
    v.object({ reason: v.literal("ended") }),
    /** The last tab ended badly, or the first did not start. `rows` are its last lines. */
    v.object({ reason: v.literal("failed"), message: v.string(), rows: v.array(v.string()) }),
    /** A signal or a crash is ending the daemon. */
    v.object({ reason: v.literal("stopped"), message: v.string() }),
  ]),
);
export type Goodbye = v.InferOutput<typeof Goodbye.body>;

export const Title = defineEvent("attach.title", v.object({ text: v.string() }));
export const Copy = defineEvent("attach.copy", v.object({ text: v.string() }));
export const Notify = defineEvent("attach.notify", v.object({ title: v.optional(v.string(), ""), body: v.string() }));
export const Bell = defineEvent("attach.bell", v.object({}));

const PointerShape = v.picklist(["default", "pointer", "text", "ew-resize", "ns-resize", "grabbing"]);
export type PointerShape = v.InferOutput<typeof PointerShape>;
export const Pointer = defineEvent("attach.pointer", v.object({ shape: PointerShape }));
