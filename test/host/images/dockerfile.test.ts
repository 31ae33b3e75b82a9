import { expect, test } from "bun:test";
import { withBase } from "../../../src/host/images/dockerfile.ts";

test.each([
  ["FROM projectjackin/construct:trixie", "FROM base:1"],
  ["from projectjackin/construct\r\nRUN x\r\n", "from base:1\r\nRUN x\r\n"],
  ["  FROM docker.io/projectjackin/construct:0.35-trixie@sha256:ab12 AS last", "  FROM base:1 AS last"],
  ["FROM \\\n  projectjackin/construct:trixie\n", "FROM \\\n  base:1\n"],
  ['ARG BASE="projectjackin/construct:trixie"\nFROM $BASE', 'ARG BASE="base:1"\nFROM $BASE'],
  ["COPY --from=projectjackin/construct:trixie /a /b", "COPY --from=base:1 /a /b"],
])("%j gets the local base", (written, built) => {
  expect(withBase(written, "base:1")).toBe(built);
});

test.each([
  "FROM projectjackin/construct-extra:1",
  "FROM example.test/projectjackin/construct:1",
  "RUN echo projectjackin/construct:trixie",
])("%j stays as it is", (written) => {
  expect(withBase(written, "base:1")).toBe(written);
});
