import { expect, test } from "bun:test";
import { existsSync, symlinkSync } from "node:fs";
import { findDependencyFolders, trackedAmong } from "../../../src/host/tools/dependencies.ts";
import { ensureUntrustedFolder } from "../../../src/host/untrusted/files.ts";
import { Sandbox } from "../../support/sandbox.ts";

test("finds the folders of shallow projects and of named packages, through no link", async () => {
  await using box = new Sandbox();
  box.write("project/package.json", '\ufeff{"workspaces": {"packages": ["./libs/**"]}}');
  box.write("project/pnpm-workspace.yaml", "packages:\r\n  - apps/*/*\r\n");
  const packages = [
    "apps/a/web",
    "libs/a/b/c",
    "libs/a/node_modules/x",
    "node_modules/x",
    "test/fixtures/x",
    "../home",
  ];
  for (const folder of packages) box.write(`project/${folder}/package.json`, "{");
  for (const file of ["api/pyproject.toml", "api/venv/pyvenv.cfg", "cli/Cargo.lock"]) box.write(`project/${file}`, "");
  symlinkSync(box.home, `${box.project}/link`);
  expect(findDependencyFolders(box.project)).toEqual([
    "node_modules",
    "api/.venv",
    "api/venv",
    "cli/target",
    "apps/a/web/node_modules",
    "libs/a/b/c/node_modules",
  ]);
  expect([ensureUntrustedFolder(box.project, "link/x"), existsSync(`${box.home}/x`)]).toEqual([false, false]);
});

test("knows which of them hold tracked files, also in a linked worktree", async () => {
  await using box = new Sandbox();
  for (const folder of ["", "action/", "other/"]) box.write(`project/${folder}node_modules/a.js`, "");
  await box.sh("git init -q; git add action; git commit -qm one; git worktree add -q ../linked");
  const folders = ["node_modules", "action/node_modules", "other/node_modules"];
  for (const root of [box.project, `${box.root}/linked`])
    expect([...trackedAmong(root, folders)]).toEqual(["action/node_modules"]);
});
