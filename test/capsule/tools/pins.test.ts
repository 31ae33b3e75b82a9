import { expect, test } from "bun:test";
import { chooseRelease } from "../../../src/capsule/tools/node.ts";
import { findPin } from "../../../src/capsule/tools/pins.ts";

const FILES = {
  "/p/.tool-versions": "# tools\r\nNodeJS  20.1.0 18\r\npnpm 8.0.0\r\ngolang 1.23 # note\r\n",
  "/p/package.json": '{"packageManager": "pnpm@9.1.0+sha512.ab"}',
  "/p/a/.nvmrc": "# note\nkey = value\n lts/iron \r\n",
  "/p/a/package.json": "{",
  "/p/b/.node-version": "system",
  "/p/node_modules/x/.nvmrc": "4",
};

test.each([
  ["node", "/p/c", "20.1.0"],
  ["node", "/p/a/deep", "lts/iron"],
  ["node", "/p/b", undefined],
  ["node", "/p/node_modules/x", "20.1.0"],
  ["node", "/tmp", undefined],
  ["pnpm", "/p/a", "9.1.0"],
  ["yarn", "/p", undefined],
  ["go", "/p/a", "1.23"],
])("%s in %s is %s", (tool, folder, version) => {
  expect(findPin(tool, folder, (path) => FILES[path] ?? "")?.version).toBe(version);
});

test("reads Node's versions as nvm does", () => {
  const releases = Object.entries({ "v23.0.0": false, "v22.9.0": "Jod", "v22.11.0": "Jod", "v20.1.0": "Iron" }).map(
    ([version, lts]) => ({ version, lts }),
  );
  const wanted = {
    22: "v22.11.0",
    "V22.9": "v22.9.0",
    "20.x": "v20.1.0",
    "lts/*": "v22.11.0",
    "LTS/Iron": "v20.1.0",
    node: "v23.0.0",
    2: undefined,
    iojs: undefined,
  };
  for (const [typed, release] of Object.entries(wanted))
    expect([typed, chooseRelease(typed, releases)]).toEqual([typed, release]);
});
