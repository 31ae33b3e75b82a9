import { afterAll, beforeAll, expect, test } from "bun:test";
import { readdirSync, readFileSync, statSync } from "node:fs";
import { ORDINARY_USER, projectVolumesOf } from "../../support/engine.ts";
import { type Instance, inside, launchSandbox, loadDetached } from "../../support/instances.ts";
import { PNPM, ToolServer } from "../../support/project-tools.ts";
import type { Sandbox } from "../../support/sandbox.ts";

let sandbox: Sandbox;
let server: ToolServer;
let instance: Instance;
let node: string;

beforeAll(async () => {
  sandbox = await launchSandbox({ uid: ORDINARY_USER });
  server = new ToolServer(sandbox);
  const packageManager = await server.mirror();
  node = await server.mirrorNode();
  server.publish("greet", "1.0.0", { "index.js": "module.exports = 'hello';" });
  server.publish(
    "shout",
    "1.0.0",
    { "cli.js": "#!/usr/bin/env node\nconsole.log('HELLO');" },
    { bin: { shout: "cli.js" } },
  );
  const files = {
    "package.json": JSON.stringify({ private: true, packageManager }),
    "pnpm-workspace.yaml": "packages:\n  - 'apps/*/*'\n",
    ".nvmrc": `\ufeff${node.split(".")[0]}\r\n`,
    "apps/shop/web/package.json": JSON.stringify({ name: "web", dependencies: { greet: "1.0.0" } }),
    ".tool-versions": "golang 1.23.4\n",
    "node_modules/native.node": "the host's",
  };
  for (const [path, content] of Object.entries(files)) sandbox.write(`project/${path}`, content);
  const tools = '[tools]\ndependency_volumes = true\nsetup = "pnpm install --prefer-offline"\n';
  sandbox.write("home/.config/jackin/config.toml", server.env + tools);
  instance = await loadDetached(sandbox);
}, 120_000);
afterAll(() => sandbox.dispose());

test("the pinned pnpm and Node run, also in a login shell and in a package", async () => {
  const script = `cd apps/shop/web; bash -lc 'pnpm --version; node -p "[process.version, process.execPath, require(\\"greet\\")].join()"'`;
  const [pnpm, report] = (await inside(sandbox, instance, script)).split("\n");
  expect(pnpm).toBe(PNPM);
  expect(report.split(",")).toEqual([node, expect.stringMatching(/^\/jackin\/cache\//), "hello"]);
});

test("outside the project the image's Node runs, with the caller's input, channel and status", async () => {
  const parent = `require("child_process").spawn("node", ["-e", "process.send(process.execPath)"], {stdio: [0, 1, 2, "ipc"]}).on("message", (path) => console.log(path))`;
  const script = `exec 2>&1; cd /tmp; echo '${parent}' | node; node -e 'process.exit(7)' || echo $?`;
  expect(await inside(sandbox, instance, script)).toBe("/usr/bin/node\n7");
});

test("the rest of .tool-versions comes from mise", async () => {
  await server.mirror(`@jdxcode/mise-linux-${process.arch}`, "2026.9.15");
  sandbox.write("go/bin/go", "#!/bin/sh\necho go version go1.23.4 $GOROOT\n", 0o755);
  await sandbox.sh("cd ..; tar -czf go.tgz go");
  const archive = await Bun.file(`${sandbox.root}/go.tgz`).bytes();
  const path = `go/go1.23.4.linux-${process.arch === "x64" ? "amd64" : "arm64"}.tar.gz`;
  server.files.set(path, archive).set(`${path}.sha256`, Bun.SHA256.hash(archive, "hex"));
  const script = `git init -q /tmp/go; git -C /tmp/go commit -qm one --allow-empty; git -C /tmp/go tag go1.23.4
    export MISE_USE_VERSIONS_HOST=0 MISE_GO_REPO=/tmp/go MISE_GO_DOWNLOAD_MIRROR=${server.url}/go; go version`;
  expect(await inside(sandbox, instance, script)).toBe("go version go1.23.4 /jackin/cache/mise/installs/go/1.23.4");
}, 90_000);

test("npm installs globally without root", async () => {
  expect(await inside(sandbox, instance, "npm install -g shout >&2; id -u; shout")).toBe(`${ORDINARY_USER}\nHELLO`);
});

test("a version that cannot be had is an error that names its file, and no other version runs", async () => {
  const script = `mkdir /tmp/p; cd /tmp/p; echo 'nodejs 3.1.4' > .tool-versions; node -v 2>&1 || echo failed; rm .tool-versions
    echo '{"packageManager": "yarn@1.0.0+sha512.abcd"}' > package.json; yarn 2>&1 || echo failed`;
  server.publish("yarn", "1.0.0", { "cli.js": "#!/bin/sh\necho ran" }, { bin: { yarn: "cli.js" } });
  const said = await inside(sandbox, instance, script);
  expect(said).toMatch(
    /node 3\.1\.4, which \/tmp\/p\/\.tool-versions asks for, is not a release[\s\S]*failed[\s\S]*does not match the hash[\s\S]*failed$/,
  );
});

test("dependency folders are the container's alone, and the operator's on both sides", async () => {
  const script =
    "stat -c %u node_modules apps/shop/web/node_modules; ls node_modules apps/shop/web/node_modules | xargs";
  expect(await inside(sandbox, instance, script)).toBe(
    `${ORDINARY_USER}\n${ORDINARY_USER}\napps/shop/web/node_modules: greet node_modules:`,
  );
  expect(readdirSync(`${sandbox.project}/node_modules`)).toEqual(["native.node"]);
  expect(readdirSync(`${sandbox.project}/apps/shop/web/node_modules`)).toEqual([]);
  expect(statSync(`${sandbox.project}/apps/shop/web/node_modules`).uid).toBe(ORDINARY_USER);
  expect(readFileSync(`${sandbox.project}/pnpm-lock.yaml`, "utf8")).toContain("greet");
  expect(readdirSync(sandbox.project)).not.toContain(".pnpm-store");
});

test("a later instance downloads nothing, another project sees nothing, and prune spares what is in use", async () => {
  await sandbox.must(["jackin", "eject", "--purge", instance.id]);
  server.requests.length = 0;
  const next = await loadDetached(sandbox);
  expect(await inside(sandbox, next, "cd apps/shop/web; node -p 'require(\"greet\")'")).toBe("hello");
  expect(server.requests.filter((path) => /\.t(ar\.)?gz$/.test(path))).toEqual([]);
  await sandbox.must(["jackin", "eject", "--purge", next.id]);

  sandbox.write("other/README", "");
  sandbox.write("home/.config/jackin/config.toml", '[tools]\nsetup = "echo no luck; exit 3"\n');
  const { code, stdout, stderr } = await sandbox.jackin(["load", "--shell", "--detach"], {
    cwd: `${sandbox.root}/other`,
  });
  expect([code, stderr]).toEqual([0, expect.stringMatching(/failed with status 3[\s\S]*no luck/)]);
  expect(await inside(sandbox, { id: stdout.split(" ")[0] }, "ls -A /jackin/cache")).toBe("");

  expect(await projectVolumesOf(sandbox)).toHaveLength(4);
  await sandbox.must(["jackin", "prune", "cache"]);
  expect(await projectVolumesOf(sandbox)).toEqual([expect.stringMatching(/^jk-other-cache-/)]);
}, 90_000);
