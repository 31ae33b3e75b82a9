import * as v from "valibot";
import { cleanLine } from "../text.ts";

/** Text that whoever receives it may print: one line, without controls, cut to `limit` characters. */
export function cleanedLine(limit: number): v.GenericSchema<string, string> {
  return v.pipe(
    v.string(),
    v.transform((text) => cleanLine(text, limit)),
  );
}
