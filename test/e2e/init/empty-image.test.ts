import { expect, test } from "bun:test";
import { existsSync } from "node:fs";
import { basename } from "node:path";
import { CONTAINER } from "../../../src/shared/container/paths.ts";
import { docker, engineSandbox, ORDINARY_USER, sandboxLabel } from "../../support/engine.ts";
import { CAPSULE } from "../../support/sandbox.ts";
import { until } from "../../support/wait.ts";

const LIB = `${CONTAINER.runtime}/lib`;

test("through its own loader, the capsule runs as PID 1 of an otherwise empty, read-only image", async () => {
  await using sandbox = await engineSandbox();
  const image = `jackin-test-empty:${basename(sandbox.root).toLowerCase()}`;
  await sandbox.sh(`tar -c -T /dev/null | docker import - ${image}`);
  const libraries = (await sandbox.must(["ldd", CAPSULE])).match(/\/\S+/g) ?? [];
  const loader = `${LIB}/${basename(libraries.find((path) => path.includes("/ld-linux")) ?? "")}`;
  const capsule = [loader, "--library-path", LIB, `${LIB}/jackin-capsule`];
  const config = {
    version: 1,
    instanceId: "empty",
    container: "empty",
    role: "none",
    workdir: "/",
    uid: ORDINARY_USER,
    gid: ORDINARY_USER,
    start: "now",
    // The only program there is, and one that waits for input.
    firstTab: { kind: "command", argv: [loader, "--library-path", LIB, `${LIB}/cat`] },
  };
  const mounts = [
    ...[...libraries, "/bin/cat"].map((path) => `${path}:${LIB}/${basename(path)}:ro`),
    `${CAPSULE}:${LIB}/jackin-capsule:ro`,
    `${sandbox.write("launch.json", JSON.stringify(config))}:${CONTAINER.launchConfig}:ro`,
    `${sandbox.home}:${CONTAINER.operatorRun}`,
  ];
  const container = await docker([
    ...["run", "--detach", "--read-only", "--network", "none", "--label", sandboxLabel(sandbox)],
    ...mounts.flatMap((mount) => ["--volume", mount]),
    ...[CONTAINER.run, CONTAINER.state, CONTAINER.home].flatMap((path) => ["--tmpfs", `${path}:mode=1777`]),
    ...[image, ...capsule, "daemon"],
  ]);
  sandbox.defer(() => sandbox.run(["sh", "-c", `docker rm --force ${container}; docker rmi ${image}`]));

  await until(() => existsSync(`${sandbox.home}/jackin.sock`), "the operator socket");
  const terminal = sandbox.terminal(["jackin-capsule", "attach"], { env: { JACKIN_RUN_DIR: sandbox.home } });
  await terminal.waitFor("empty");
  terminal.type("héllo 日本語\r");
  await terminal.waitFor(/héllo 日本語\nhéllo 日本語/);
  terminal.type("\x04");
  expect(await terminal.exited).toBe(0);
  expect(await docker(["wait", container])).toBe("0");
});
