import * as v from "valibot";
import { IMAGE_FORMATS } from "../../affordances/images.ts";
import { defineCall, defineStream } from "../define.ts";

/** `replace` stands in for a pasted path, and is refused with `not-a-pane` while a dialog would take that text. */
const Delivery = v.picklist(["paste", "stage", "replace"]);
export type Delivery = v.InferOutput<typeof Delivery>;
const image = { format: v.picklist(IMAGE_FORMATS), delivery: Delivery };

// From the host, which reports a failure with a notice.

/** A small image, as the call's attachment. */
export const StageImage = defineCall("image.stage", v.object(image), v.object({}));
/** A larger one, as a verified transfer. */
export const ImageUpload = defineStream(
  "image.upload",
  v.object({ ...image, size: v.pipe(v.number(), v.safeInteger(), v.minValue(0)) }),
);

/** From the daemon, after a choice in the menu. `path` means the image that the clipboard's text names. */
export const RequestImage = defineCall(
  "image.request",
  v.object({ source: v.picklist(["image", "path"]), delivery: Delivery }),
  v.object({}),
);
