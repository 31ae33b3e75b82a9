import * as v from "valibot";
import { JackinError } from "../../errors.ts";
import { defineStream } from "../define.ts";

const MAX_EXPORT = 64 * 1024 * 1024;

export function checkExportSize(size: number): void {
  if (size > MAX_EXPORT) throw new JackinError("oversize", "Not exported: the file is over the 64 MiB limit.");
}

const Afterwards = v.picklist(["keep", "reveal", "open"]);
export type Afterwards = v.InferOutput<typeof Afterwards>;

/** A verified transfer from the daemon, which spends a gesture. The host ends it with `Done`. */
export const ExportFile = defineStream(
  "export.file",
  v.object({
    name: v.pipe(v.string(), v.maxLength(4096)),
    size: v.pipe(v.number(), v.safeInteger(), v.minValue(0)),
    afterwards: Afterwards,
  }),
);
