import { afterAll, expect, test } from "bun:test";
import { existsSync, readFileSync } from "node:fs";
import {
  inspectUntrusted,
  readUntrusted,
  removeTree,
  renameUntrusted,
  unlinkUntrusted,
  writeUntrusted,
} from "../../../src/host/untrusted/files.ts";
import { Sandbox } from "../../support/sandbox.ts";

const box = new Sandbox();
afterAll(() => box.dispose());
const root = box.project;
const outside = box.write("home/private", "private");
await box.sh(
  "mkdir sub; echo hello > sub/file; mkfifo fifo; ln -s ../home way; ln -s ../home/private link; truncate -s 5G big",
);

test("reads plain files only, within the limit", () => {
  expect(readUntrusted(root, "sub/file", 6)).toBe("hello\n");
  for (const path of ["fifo", "link", "way/private", "../home/private", "big", "sub", "none"]) {
    expect(readUntrusted(root, path, 100)).toBeUndefined();
  }
  expect(readUntrusted(root, "sub/file", 5)).toBeUndefined();
  expect(inspectUntrusted(root, "link", 100)).toEqual({ kind: "link", target: "../home/private" });
});

test("changes nothing through a link", () => {
  expect(writeUntrusted(root, "way/private", "x")).toBe(false);
  expect(unlinkUntrusted(root, "way/private")).toBe(false);
  expect(renameUntrusted(root, "way/private", "other")).toBe(false);
  expect(writeUntrusted(root, "link", "new", 0o755)).toBe(true);
  expect(inspectUntrusted(root, "link", 9)).toEqual({ kind: "file", bytes: Buffer.from("new"), mode: 0o755 });
  expect(readFileSync(outside, "utf8")).toBe("private");
});

test("removes a tree deeper than a path may be, and not what it links to", async () => {
  await box.sh(
    "mkdir tree; cd tree; ln -s ../../home way; d=$(printf 'x%.0s' {1..200}); for i in {1..30}; do mkdir $d; cd $d; done",
  );
  await removeTree(`${root}/tree`);
  expect(existsSync(`${root}/tree`)).toBe(false);
  expect(existsSync(outside)).toBe(true);
});
