import { afterAll, expect, test } from "bun:test";
import { readFileSync } from "node:fs";
import { cacheAgents, MADE_UP_KEY } from "../../support/agents.ts";
import { issueCertificate } from "../../support/certificates.ts";
import { docker, inSealedNetwork, MOCK_ADDRESS, ownEngine, resourcesOf } from "../../support/engine.ts";
import { inside, json, launchSandbox, leftBehind, loadDetached } from "../../support/instances.ts";
import { mockResolver } from "../../support/mock-dns.ts";
import { MockGitHub } from "../../support/mock-github.ts";
import { MockModel } from "../../support/mock-model.ts";
import { Sandbox } from "../../support/sandbox.ts";

const TOKEN = "ghp_madeUpTokenForTheMockGitHub0123456789";
const NAMES = ["api.anthropic.com", "api.openai.com", "github.com", "api.github.com"];

const engine = await ownEngine();
const servers = new Sandbox();
const resolver = await mockResolver(engine);
const model = new MockModel({ key: MADE_UP_KEY });
const github = new MockGitHub(TOKEN);
const certificate = await issueCertificate(servers, NAMES);
await servers.sh("git init -q --bare shop.git && git -C shop.git config http.receivepack true");

async function serveGit(request: Request): Promise<Response> {
  if (request.headers.get("authorization") !== `Basic ${btoa(`x-access-token:${TOKEN}`)}`) {
    return new Response(null, { status: 401, headers: { "www-authenticate": 'Basic realm="GitHub"' } });
  }
  const { pathname, search } = new URL(request.url);
  const env = {
    GIT_PROJECT_ROOT: servers.project,
    GIT_HTTP_EXPORT_ALL: "1",
    PATH_INFO: pathname.replace("/acme", ""),
    QUERY_STRING: search.slice(1),
    REQUEST_METHOD: request.method,
    CONTENT_TYPE: request.headers.get("content-type") ?? "",
  };
  const output = Buffer.from(
    await servers.spawn(["git", "http-backend"], { env, stdin: await request.bytes() }).stdout.bytes(),
  );
  const body = output.indexOf("\r\n\r\n") + 4;
  return new Response(output.subarray(body), {
    headers: { "content-type": /Content-Type: (.*)/.exec(output.toString("latin1", 0, body))[1] },
  });
}

function answer(request: Request) {
  const { hostname, pathname, search } = new URL(request.url);
  if (hostname === "github.com")
    return pathname.startsWith("/acme/") ? serveGit(request) : new Response(null, { status: 404 });
  if (hostname === "api.github.com") return github.fetch(request);
  if (request.headers.has("upgrade")) return new Response(null, { status: 426 });
  return fetch(`http://127.0.0.1:${model.port}${pathname}${search}`, request);
}
const web = inSealedNetwork(
  () => Bun.serve({ hostname: MOCK_ADDRESS, port: 443, tls: certificate.tls, idleTimeout: 0, fetch: answer }),
  engine,
);

afterAll(async () => {
  resolver[Symbol.dispose]();
  await Promise.all([web.stop(true), model[Symbol.asyncDispose](), servers.dispose()]);
  await engine.down();
}, 120_000);

const signedIn = () =>
  launchSandbox(
    { env: { ANTHROPIC_API_KEY: MADE_UP_KEY, GH_TOKEN: TOKEN, NODE_EXTRA_CA_CERTS: certificate.authorityPath } },
    engine,
  );

test("under `hardened`, the real agents, git and gh work on secrets that the container never holds", async () => {
  await using sandbox = await signedIn();
  await cacheAgents(sandbox, "claude", "codex", "opencode");
  sandbox.write("home/.config/jackin/config.toml", `[env]\nOPENAI_API_KEY = "${MADE_UP_KEY}"\n`);
  const loaded = await sandbox.jackin([
    "load",
    "--shell",
    "--detach",
    "--docker-profile",
    "hardened",
    "--format",
    "json",
  ]);
  expect(loaded.stderr).toContain("The gateway holds ANTHROPIC_API_KEY, OPENAI_API_KEY, GH_TOKEN;");
  const { instance_id: id, container } = JSON.parse(loaded.stdout);
  const run = (script) => inside(sandbox, { id, container }, script);

  for (const command of [
    "claude --print hi",
    "codex exec --skip-git-repo-check hi",
    "opencode run -m anthropic/claude-sonnet-4-5 hi",
  ]) {
    expect(await run(`${command} < /dev/null`)).toContain("Hello from the mock.");
  }
  expect(new Set(model.requests.map(({ key }) => key))).toEqual(new Set([MADE_UP_KEY]));

  github.pulls.set("fix", "Fix login");
  await run(`git clone -q https://github.com/acme/shop.git /tmp/shop; cd /tmp/shop; git switch -qc fix
    head -c 3000000 /dev/urandom > large; git add .; git commit -qm 'Through the gateway'
    git push -q git@github.com:acme/shop.git fix`);
  expect(await servers.sh("git -C shop.git log --format=%s fix")).toBe("Through the gateway");
  expect(await run("cd /tmp/shop; gh api user --jq .login; gh pr list --head fix --json title --jq '.[].title'")).toBe(
    "dana\nFix login",
  );

  const secrets = `${MADE_UP_KEY}\n${TOKEN}\n`;
  const search =
    "grep -rlsaFf - -D skip /proc/[0-9]*/environ /proc/[0-9]*/cmdline /home /tmp /run /etc /jackin/config /jackin/state /jackin/history /jackin/run";
  const asRoot = ["docker", "exec", "-i", "-u0", container, "sh", "-c"];
  sandbox.write("project/planted", TOKEN);
  expect((await sandbox.run([...asRoot, search], { stdin: secrets })).stdout).toBe(`${sandbox.project}/planted\n`);
  const described = await docker(["inspect", container, `${container}-gw`], engine.host);
  for (const secret of [MADE_UP_KEY, TOKEN]) expect(described).not.toContain(secret);
  expect((await json(sandbox, ["hardline", "--inspect", id])).secrets).toEqual({
    gateway: ["ANTHROPIC_API_KEY", "OPENAI_API_KEY", "GH_TOKEN"],
    inside: [],
  });

  await sandbox.must(["jackin", "eject", id, "--purge"]);
  expect(await leftBehind(sandbox)).toEqual([]);
});

test("a key goes inside only by grant or where no base URL can lead to the gateway, and load and --inspect say so", async () => {
  await using sandbox = await launchSandbox({ env: { AMP_API_KEY: "made-up-amp-key" } }, engine);
  const amp = await sandbox.jackin(["load", "--shell", "--detach"]);
  expect(amp.stderr).toContain("Inside the container, where the agent can read it: AMP_API_KEY.");

  sandbox.write("home/.config/jackin/config.toml", '[docker.grants]\nsecrets = "inside"\n');
  const granted = await loadDetached(sandbox, ["--shell"], { env: { GH_TOKEN: TOKEN } });
  expect(await inside(sandbox, granted, "echo $GH_TOKEN")).toBe(TOKEN);
  expect((await sandbox.jackin(["hardline", "--inspect", granted.id])).stdout).toMatch(
    /In the container +AMP_API_KEY, GH_TOKEN/,
  );
  expect((await resourcesOf(sandbox)).containers.filter((name) => name.endsWith("-gw"))).toEqual([]);
});

test("a key that is new at `hardline --new` gets a gateway too", async () => {
  await using sandbox = await launchSandbox({}, engine);
  await cacheAgents(sandbox, "claude");
  const instance = await loadDetached(sandbox);
  const env = { ANTHROPIC_API_KEY: MADE_UP_KEY, NODE_EXTRA_CA_CERTS: certificate.authorityPath };
  await sandbox.must(["jackin", "hardline", "--new", "--agent", "claude", instance.id], { env });
  expect(
    readFileSync(`${sandbox.home}/.jackin/v2/instances/${instance.id}/config/credentials/claude.json`, "utf8"),
  ).not.toContain(MADE_UP_KEY);
  expect(await inside(sandbox, instance, "claude --print hi < /dev/null")).toBe("Hello from the mock.");
});
