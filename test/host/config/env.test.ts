import { expect, test } from "bun:test";
import { passedThrough, resolveEnv } from "../../../src/host/config/env.ts";
import { redact } from "../../../src/shared/trace.ts";
import { configHome, installOp } from "../../support/config-home.ts";

test("literals, host variables and 1Password references resolve, and secrets stay out of logs", async () => {
  await using home = configHome();
  installOp(home);
  const values = {
    A: "$FROM_HOST",
    B: "${FROM_HOST}",
    C: "a $FROM_HOST",
    D: "op://a/b/c",
    E: { op: "op://Work/My item/field", account: "acme" },
    F: { value: "$UNSET", on_demand: true },
  };
  expect(await resolveEnv(values, { hostEnv: { ...home.env, FROM_HOST: "host-value" }, warn: home.warn })).toEqual({
    A: "host-value",
    B: "host-value",
    C: "a $FROM_HOST",
    D: "op://a/b/c",
    E: "acme:secret-field",
  });
  expect(home.warnings).toEqual([expect.stringContaining("F stays out")]);
  expect(redact("host-value acme:secret-field")).toBe("[secret] [secret]");
});

test("all failures are reported together", async () => {
  await using home = configHome();
  installOp(home);
  const values = { A: "$UNSET", B: { op: "op://v/missing/f" }, C: "$LINES_" };
  const error = await resolveEnv(values, { hostEnv: { ...home.env, LINES_: "a\nb" } }).catch((error) => error);
  expect(error.detail).toMatch(/^A: .*UNSET is not set.*\nB: .*not an item\nC: .*line break/);
});

test("only TZ and JACKIN_DISABLE_* pass through", () => {
  expect(passedThrough({ TZ: "UTC", JACKIN_DISABLE_X: "1", TOKEN: "t" })).toEqual({ TZ: "UTC", JACKIN_DISABLE_X: "1" });
});
