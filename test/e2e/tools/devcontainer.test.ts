import { expect, test } from "bun:test";
import { existsSync } from "node:fs";
import { BASE_IMAGE, docker } from "../../support/engine.ts";
import { inside, launchSandbox, loadDetached, shellAnswers } from "../../support/instances.ts";
import { ToolServer } from "../../support/project-tools.ts";

test("a devcontainer is a role once trusted, until it changes, and gets nothing of the host", async () => {
  await using sandbox = await launchSandbox({ env: { HOST_SECRET: "made-up" } });
  const server = new ToolServer(sandbox);
  const control = "Package: hello-mock\nVersion: 1\nArchitecture: all\nMaintainer: none\nDescription: mock\n";
  sandbox.write("deb/DEBIAN/control", control);
  sandbox.write("deb/usr/bin/hello-mock", "#!/bin/sh\necho from apt\n", 0o755);
  await sandbox.sh("cd ..; chmod 755 deb/DEBIAN; dpkg-deb --build deb hello.deb");
  const deb = await Bun.file(`${sandbox.root}/hello.deb`).bytes();
  const listing = `${control}Filename: hello.deb\nSize: ${deb.length}\nSHA256: ${Bun.SHA256.hash(deb, "hex")}\n`;
  server.files.set("apt/hello.deb", deb).set("apt/Packages", listing);

  const dockerfile = `ARG BASE\nFROM \${BASE} AS dev\nCOPY apt/sources.list /etc/apt/\nFROM dev AS release\nENV STAGE=release\n`;
  sandbox.write("project/apt/sources.list", `deb [trusted=yes] ${server.url}/apt ./\n`);
  sandbox.write("project/.devcontainer/Dockerfile", dockerfile);
  sandbox.write(
    "project/.devcontainer/devcontainer.json",
    `\ufeff// A comment\r\n{
      "build": { "dockerfile": "Dockerfile", "context": "..", "target": "dev", "args": { "BASE": "${BASE_IMAGE}" } },
      "containerEnv": { "QUOTED": "a \\"$b\\" \\\\", "LEAK": "\${localEnv:HOST_SECRET:none}" },
      "remoteEnv": { "PATH": "\${containerEnv:PATH}:/opt/extra" },
      "postCreateCommand": "hello-mock > /tmp/created",
      "initializeCommand": "touch ${sandbox.root}/ran",
      "mounts": ["source=${sandbox.home},target=/host,type=bind"],
      "privileged": true,
    }`,
  );
  sandbox.write("home/.config/jackin/config.toml", '[tools]\npackages = ["hello-mock"]\n');
  const unattended = () => sandbox.jackin(["load", "devcontainer", "--shell", "--detach", "--fresh"]);
  expect(await unattended()).toMatchObject({ code: 1, stderr: expect.stringContaining("trust grant devcontainer") });

  const terminal = sandbox.terminal(["jackin", "load", "devcontainer", "--shell"]);
  await terminal.waitFor("Runs: hello-mock > /tmp/created");
  terminal.type("y");
  await terminal.waitFor("project $", 100_000);
  await shellAnswers(terminal);

  sandbox.write("project/src/index.js", "an everyday edit");
  const instance = await loadDetached(sandbox, ["devcontainer", "--shell", "--fresh"]);
  const script =
    'cat /tmp/created; printenv QUOTED; echo "$LEAK/$STAGE"; echo $PATH | grep -o /opt/extra; test ! -e /host';
  expect(await inside(sandbox, instance, script)).toBe('from apt\na "$b" \\\nnone/\n/opt/extra');
  expect(await docker(["inspect", "--format", "{{.HostConfig.Privileged}}", instance.container])).toBe("false");
  expect(existsSync(`${sandbox.root}/ran`)).toBe(false);

  await inside(sandbox, instance, "echo 'RUN true' >> .devcontainer/Dockerfile");
  expect(await unattended()).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("Changed since you trusted it: .devcontainer/Dockerfile\n"),
  });
  await sandbox.must(["jackin", "config", "trust", "grant", "devcontainer"]);
  expect(await sandbox.must(["jackin", "load", "devcontainer", "--dry-run"])).not.toContain("not trusted");
}, 180_000);

test("a devcontainer may name an image instead", async () => {
  await using sandbox = await launchSandbox();
  const devcontainer = { image: BASE_IMAGE, containerEnv: { FROM: "the image form" } };
  sandbox.write("project/.devcontainer.json", JSON.stringify(devcontainer));
  await sandbox.must(["jackin", "config", "trust", "grant", "devcontainer"]);
  const instance = await loadDetached(sandbox, ["devcontainer", "--shell"]);
  expect(await inside(sandbox, instance, "printenv FROM")).toBe("the image form");
});
