import { expect, test } from "bun:test";
import { existsSync, symlinkSync } from "node:fs";
import { cacheAgents, MADE_UP_KEY, READY, submit } from "../../support/agents.ts";
import { docker, inSealedNetwork, MOCK_ADDRESS, PrivateEngine, tryDocker } from "../../support/engine.ts";
import { inside, launchSandbox, loadDetached } from "../../support/instances.ts";
import { interceptingProxy } from "../../support/intercepting-proxy.ts";
import { MockModel } from "../../support/mock-model.ts";
import { MockRegistry } from "../../support/mock-registry.ts";
import { JACKIN } from "../../support/sandbox.ts";
import { until } from "../../support/wait.ts";

const PASSWORD = "made-up/pass@word";
const ROLE = "https://git.test/role.git";

const forwardTo = (origin: string) => (request: Request, url: URL) =>
  fetch(origin + url.pathname + url.search, request);

/** jackin itself runs in the engine's network here, where only the proxy answers. */
async function behindProxy(options: { host: string; login?: string }) {
  const sandbox = await launchSandbox();
  const [registry, model] = [new MockRegistry(), new MockModel({ key: MADE_UP_KEY })];
  sandbox.defer(() => Promise.all([registry[Symbol.asyncDispose](), model[Symbol.asyncDispose]()]));
  const { origin } = new URL(registry.url);
  const proxy = await interceptingProxy(
    sandbox,
    {
      "site.test": (_request, { pathname }) => new Response(`${pathname}\n`),
      "git.test": async (_request, { pathname }) => {
        const file = Bun.file(`${sandbox.root}/served${pathname}`);
        return (await file.exists()) ? new Response(file) : new Response(null, { status: 404 });
      },
      "npm.test": async (_request, { pathname }) => {
        const response = await fetch(origin + pathname);
        if (pathname.endsWith(".tgz")) return response;
        return new Response((await response.text()).replaceAll(origin, "https://npm.test"), response);
      },
      "api.anthropic.com": forwardTo(`http://127.0.0.1:${model.port}`),
      // An address, since the engine looks a registry's name up itself, and no resolver answers here.
      "198.19.0.1": () => new Response(null, { status: 404 }),
    },
    options,
  );
  Object.assign(sandbox.env, {
    HTTPS_PROXY: proxy.url,
    HTTP_PROXY: proxy.url,
    NO_PROXY: "direct.test, 198.18.0.0/24",
    NODE_EXTRA_CA_CERTS: proxy.authorityPath,
  });
  sandbox.write("bin/jackin", `#!/bin/sh\nexec nsenter --net=${new PrivateEngine().namespace} ${JACKIN} "$@"\n`, 0o755);
  // Debian's own CLI has BuildKit, which one earlier on PATH may lack.
  symlinkSync("/usr/bin/docker", `${sandbox.bin}/docker`);
  sandbox.write("home/.npmrc", "registry=https://npm.test/npm/\n");
  return { sandbox, proxy, registry, model };
}

test("a role, its build, an agent, panes and the sidecar all get through a proxy on the loopback that wants a password", async () => {
  const { sandbox, proxy, registry } = await behindProxy({ host: "127.0.0.1", login: `operator:${PASSWORD}` });
  await using _ = sandbox;
  const word = crypto.randomUUID();
  registry.publishAgent("amp", "1.0.0", "exec cat");
  sandbox.write(
    "role/jackin.role.toml",
    'dockerfile = "Dockerfile"\nagents = ["amp"]\n[amp]\n[env.https_proxy]\ndefault = "localhost:1"\n',
  );
  sandbox.write(
    "role/Dockerfile",
    `FROM projectjackin/construct:trixie\nRUN curl -fsS \\\n  https://site.test/${word} > ~/built\n`,
  );
  await sandbox.sh(`cd ../role; git init -q; git add .; git commit -qm Role
    git clone -q --bare . ../served/role.git; git -C ../served/role.git update-server-info`);
  sandbox.write(
    "home/.config/jackin/config.toml",
    `[roles."acme/role"]\ngit = "${ROLE}"\ntrusted = true\n[docker.grants]\nsudo = true\n`,
  );

  const loaded = await sandbox.run(
    ["jackin", "load", "acme/role", ".", "--detach", "--docker", "--debug", "--format", "json"],
    { env: { AMP_API_KEY: "made-up-amp-key" } },
  );
  expect(loaded).toMatchObject({ code: 0 });
  const { instance_id: id, container } = JSON.parse(loaded.stdout);
  expect(loaded.stderr).toContain("This role sets https_proxy.");
  expect(registry.requests.at(-1).path).toEndWith(".tgz");
  const printed = await inside(
    sandbox,
    { id, container },
    `cat ~/built
    curl -fsS https://site.test/curl http://site.test/plain
    wget -qO- https://site.test/wget
    sudo curl -fsS https://site.test/sudo
    python3 -c 'import urllib.request as u; print(u.urlopen("https://site.test/python").read().decode(), end="")'
    git ls-remote ${ROLE} main | cut -f2
    npm view --registry https://npm.test/npm/ @ampcode/cli version
    docker pull 198.19.0.1/tool > /dev/null 2>&1 || true`,
  );
  expect(printed.split("\n")).toEqual([
    `/${word}`,
    "/curl",
    "/plain",
    "/wget",
    "/sudo",
    "/python",
    "refs/heads/main",
    "1.0.0",
  ]);
  expect(proxy.seen).toContain("https://198.19.0.1/v2/");

  const image = await docker(["inspect", "--format={{.Config.Image}}", container]);
  const stored = [
    loaded.stderr,
    await docker(["inspect", image, container, `${container}-dind`]),
    await docker(["history", "--no-trunc", image]),
    await sandbox.sh("find ~/.jackin/v2/diagnostics -type f -exec cat {} +"),
  ];
  expect(stored.filter((text) => /made-up(\/|%2F)pass/.test(text))).toEqual([]);
  const search = ["grep", "-rsF", proxy.authority.split("\n")[2], "/etc", "/run", "/jackin/config", "/home", "/tmp"];
  expect(await tryDocker(["run", "--rm", "--network=none", image, ...search])).toMatchObject({ code: 1 });
  expect(await docker(["inspect", image])).not.toMatch(/_proxy|SSL_CERT_FILE=/i);

  const relayRuns = async () => (await sandbox.run(["pgrep", "-f", `proxy-relay ${id}`])).code === 0;
  expect(await relayRuns()).toBe(true);
  await sandbox.must(["jackin", "eject", id, "--purge"]);
  await until(async () => !(await relayRuns()), "the relay to end");
  expect(existsSync(`${sandbox.home}/.jackin/v2/instances/${id}`)).toBe(false);
});

test("Claude Code reaches its model through an intercepting proxy, which is read again at each launch", async () => {
  const { sandbox, model } = await behindProxy({ host: MOCK_ADDRESS });
  await using _ = sandbox;
  await cacheAgents(sandbox, "claude");
  // With the key inside, Claude Code itself must trust the proxy.
  sandbox.write("home/.config/jackin/config.toml", '[docker.grants]\nsecrets = "inside"\n');
  const instance = await loadDetached(sandbox, ["--agent", "claude"], { env: { ANTHROPIC_API_KEY: MADE_UP_KEY } });
  const terminal = sandbox.terminal(["jackin", "hardline", instance.id]);
  await terminal.waitFor(READY.claude, 90_000);
  await submit(terminal, "hello there");
  await terminal.waitFor("Hello from the mock.");
  expect(model.requests[0].key).toBe(MADE_UP_KEY);
  const show = "printenv https_proxy no_proxy || true";
  expect(await inside(sandbox, instance, show)).toStartWith(`http://${instance.container}-gw:3128\n`);

  const direct = inSealedNetwork(() =>
    Bun.serve({ hostname: MOCK_ADDRESS, port: 0, fetch: () => new Response("direct") }),
  );
  sandbox.defer(() => direct.stop(true));
  expect(await inside(sandbox, instance, `curl -fsS ${direct.url}`)).toBe("direct");

  await docker(["kill", instance.container]);
  await terminal.exited;
  const atHome = { HTTPS_PROXY: "", HTTP_PROXY: "", NODE_EXTRA_CA_CERTS: "", ANTHROPIC_API_KEY: MADE_UP_KEY };
  expect(await loadDetached(sandbox, ["--agent", "claude"], { env: atHome })).toEqual(instance);
  expect(await inside(sandbox, instance, show)).toBe("");
});

test("on a closed network the gateway stays the only way out, and goes on through the proxy", async () => {
  const { sandbox, proxy } = await behindProxy({ host: "127.0.0.1" });
  await using _ = sandbox;
  sandbox.write(
    "home/.config/jackin/config.toml",
    '[docker.grants]\nnetwork = "allowlist"\nallowed_hosts = ["site.test"]\n',
  );
  const instance = await loadDetached(sandbox);
  const script =
    "printenv HTTPS_PROXY http_proxy NO_PROXY; curl -fsS https://site.test/listed; curl -fs https://git.test/ || echo refused";
  const gateway = `http://${instance.container}-gw:3128`;
  const [secure, plain, direct, ...answers] = (await inside(sandbox, instance, script)).split("\n");
  expect([secure, plain, ...answers]).toEqual([gateway, gateway, "/listed", "refused"]);
  expect(direct).not.toContain("direct.test");
  expect(proxy.seen).toEqual(["https://site.test/listed"]);
});
