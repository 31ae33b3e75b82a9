import * as v from "valibot";

const Claims = v.looseObject({ exp: v.optional(v.number()), email: v.optional(v.string()) });

/** What a JSON Web Token says of itself, unverified; nothing if it is not one. `exp` is in seconds. */
export function jwtClaims(token: string): v.InferOutput<typeof Claims> | undefined {
  const payload = Buffer.from(token.split(".")[1] ?? "", "base64url").toString();
  const parsed = v.safeParse(v.pipe(v.string(), v.parseJson(), Claims), payload);
  return parsed.success ? parsed.output : undefined;
}
