import * as v from "valibot";
import { jsonText } from "./json.ts";

const Claims = v.looseObject({ exp: v.optional(v.number()), email: v.optional(v.string()) });

/** What a JSON Web Token says of itself, unverified; nothing if it is not one. `exp` is in seconds. */
export function jwtClaims(token: string): v.InferOutput<typeof Claims> | undefined {
  const payload = Buffer.from(token.split(".")[1] ?? "", "base64url").toString();
  const parsed = v.safeParse(jsonText(Claims), payload);
  return parsed.success ? parsed.output : undefined;
}
