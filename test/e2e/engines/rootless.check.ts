// Too slow for every run, since each engine builds its own images: bun run test rootless
import { afterAll, beforeAll, describe, expect, test } from "bun:test";
import { readdirSync, statSync, symlinkSync } from "node:fs";
import { docker, inSealedNetwork, MOCK_ADDRESS, ORDINARY_USER } from "../../support/engine.ts";
import { inside, json, launchSandbox, leftBehind, loadDetached, shellAnswers } from "../../support/instances.ts";
import { interceptingProxy } from "../../support/intercepting-proxy.ts";
import { rootlessEngine } from "../../support/rootless-engine.ts";

const BUILD_MS = 170_000;

describe.each(["podman", "docker"] as const)("rootless %s", (kind) => {
  let engine: Awaited<ReturnType<typeof rootlessEngine>>;
  beforeAll(async () => {
    engine = await rootlessEngine(kind);
  }, 900_000);
  afterAll(() => engine?.[Symbol.asyncDispose]());

  async function operator() {
    const sandbox = await launchSandbox({ uid: ORDINARY_USER, env: { XDG_RUNTIME_DIR: engine.runtime } }, engine);
    symlinkSync(engine.cli, `${sandbox.bin}/${kind}`);
    if (kind === "podman") sandbox.write("bin/docker", "#!/bin/sh\nexit 127\n", 0o755);
    await sandbox.sh("git init -q && git commit -q --allow-empty -m First");
    return sandbox;
  }

  test.each(["socket", "exec"])("over the %s: load, commit, close the terminal, hardline, exit", async (transport) => {
    await using sandbox = await operator();
    const env = { JACKIN_TRANSPORT: transport };
    const first = sandbox.terminal(["jackin", "load", "--shell"], { env });
    await first.waitFor("project $", BUILD_MS);
    await shellAnswers(first);
    first.type("echo hi > made && git add made && git commit -qm Made && echo committed-$?\r");
    await first.waitFor("committed-0");
    expect(statSync(`${sandbox.project}/made`)).toMatchObject({ uid: ORDINARY_USER, gid: ORDINARY_USER });
    expect(await sandbox.sh("git log -1 --format='%s by %an'")).toBe("Made by Test Operator");
    await first.close();

    const { instance_id: id } = await json(sandbox, ["hardline", "--inspect"]);
    const second = sandbox.terminal(["jackin", "hardline", id], { env });
    await second.waitFor("committed-0");
    second.type("exit\r");
    expect(await second.exited).toBe(0);
    expect(await leftBehind(sandbox)).toEqual([]);
  });

  test("an isolated instance is recovered after a crash, and its work is read once it is ejected", async () => {
    await using sandbox = await operator();
    const instance = await loadDetached(sandbox, ["--shell", "--isolate"]);
    await inside(sandbox, instance, "echo kept > note");
    await docker(["kill", instance.container], engine.host);
    await json(sandbox, ["resume"]);
    expect(await inside(sandbox, instance, "cat note")).toBe("kept");
    await sandbox.must(["jackin", "eject", instance.id]);
    expect(await sandbox.must(["jackin", "diff", instance.id])).toContain("+kept");
  });

  test("the sidecar runs a container", async () => {
    await using sandbox = await operator();
    const instance = await loadDetached(sandbox, ["--shell", "--docker"]);
    const script = `tar -ch /bin/sh $(ldd /bin/sh | grep -o '/[^ ]*') 2> /dev/null | docker import - tiny > /dev/null
      docker run --rm tiny /bin/sh -c 'echo nested'`;
    expect(await inside(sandbox, instance, script)).toBe("nested");
  });

  test("a closed network lets out only what the gateway allows", async () => {
    await using sandbox = await operator();
    const server = inSealedNetwork(
      () => Bun.serve({ hostname: "0.0.0.0", port: 0, fetch: () => new Response("reached\n") }),
      engine,
    );
    sandbox.defer(() => server.stop(true));
    const allowed = `${MOCK_ADDRESS}:${server.port}`;
    const grants = `[docker.grants]\nnetwork = "allowlist"\nsystem_writes = false\nallowed_hosts = ["${allowed}"]\n`;
    sandbox.write("home/.config/jackin/config.toml", grants);
    const instance = await loadDetached(sandbox);
    const script = `curl -fsS http://${allowed}
      curl -s http://other.test | grep -o 'is blocked'
      bridge=$(ip route | awk '/scope link/ { split($1, n, "[./]"); print n[1] "." n[2] "." n[3] "." n[4] + 1 }')
      for address in ${MOCK_ADDRESS} $bridge; do curl -s -m 2 --noproxy '*' http://$address:${server.port} || echo closed; done`;
    expect((await inside(sandbox, instance, script)).split("\n")).toEqual([
      "reached",
      "is blocked",
      "closed",
      "closed",
    ]);
  });

  test("a role builds behind an intercepting proxy, and its image keeps nothing of it", async () => {
    await using sandbox = await operator();
    const sites = { "site.test": () => new Response("through\n") };
    const proxy = await interceptingProxy(sandbox, sites, { login: "operator:made-up-password", engine });
    Object.assign(sandbox.env, { HTTPS_PROXY: proxy.url, SSL_CERT_FILE: proxy.authorityPath });
    sandbox.write("role/jackin.role.toml", 'dockerfile = "Dockerfile"\n[claude]\n');
    sandbox.write(
      "role/Dockerfile",
      `FROM projectjackin/construct\nCOPY . /role\nRUN curl -fsS https://site.test/${crypto.randomUUID()} > ~/built\n`,
    );
    const instance = await loadDetached(sandbox, ["../role", ".", "--shell"]);
    expect(await inside(sandbox, instance, "cat ~/built; curl -fsS https://site.test")).toBe("through\nthrough");
    const search = `grep -rlsF '${proxy.authority.split("\n")[2]}' /role /run /etc/ssl /tmp || echo nowhere`;
    expect(await inside(sandbox, instance, search)).toBe("nowhere");
    expect(readdirSync(`${sandbox.root}/role`)).toHaveLength(2);
    const image = await docker(["inspect", "--format={{.Config.Image}}", instance.container], engine.host);
    expect(await docker(["history", "--no-trunc", image], engine.host)).not.toContain("made-up-password");
    expect(await docker(["inspect", image], engine.host)).not.toMatch(/made-up-password|"SSL_CERT_FILE=/);
    await sandbox.must(["jackin", "eject", instance.id, "--purge"]);
    expect(await sandbox.must(["jackin", "prune", "images"])).toMatch(/jackin-role:\w+ +OK/);
  });
});
