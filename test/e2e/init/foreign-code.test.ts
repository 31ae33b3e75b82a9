import { expect, test } from "bun:test";
import { existsSync } from "node:fs";
import { Sandbox } from "../../support/sandbox.ts";

/** A project folder as an agent could leave it. Each planted script leaves the file `ran`. */
function plant(sandbox: Sandbox): string {
  const marker = `${sandbox.root}/ran`;
  const script = `require("node:fs").writeFileSync(${JSON.stringify(marker)}, "");`;
  sandbox.write("project/planted.js", script);
  sandbox.write("project/bunfig.toml", 'preload = ["./planted.js"]\n');
  sandbox.write("project/.env", "PLANTED=yes\nJACKIN_DEBUG=1\n");
  for (const folder of ["", "shared/pty/", "src/shared/pty/"]) {
    for (const extension of ["js", "ts"]) sandbox.write(`project/${folder}reader.worker.${extension}`, script);
  }
  return marker;
}

test("Bun itself runs what is planted, so the checks below can fail", async () => {
  await using sandbox = new Sandbox();
  const marker = plant(sandbox);
  expect(await sandbox.must([process.execPath, "--eval", "console.log(process.env.PLANTED)"])).toBe("yes");
  expect(existsSync(marker)).toBe(true);
});

test("neither executable loads a bunfig.toml, a .env or a Worker from its working directory", async () => {
  await using sandbox = new Sandbox();
  const marker = plant(sandbox);
  expect((await sandbox.jackin(["--version"])).code).toBe(0);
  // A pane's output and exit reach the daemon only through the real Worker.
  const pane = ["sh", "-c", 'echo "[$PLANTED]" | tee seen'];
  const daemon = await sandbox.capsule(["daemon", "--", ...pane], { env: { JACKIN_RUN_DIR: sandbox.home } });
  expect(daemon.code).toBe(0);
  expect(await Bun.file(`${sandbox.project}/seen`).text()).toBe("[]\n");
  expect(existsSync(marker)).toBe(false);
});
