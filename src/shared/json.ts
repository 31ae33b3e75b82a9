import * as v from "valibot";

/** A schema for text that holds JSON of this shape. */
export function jsonText<Schema extends v.GenericSchema>(
  schema: Schema,
): v.GenericSchema<string, v.InferOutput<Schema>> {
  return v.pipe(v.string(), v.parseJson(), schema);
}
