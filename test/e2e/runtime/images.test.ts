import { expect, test } from "bun:test";
import { BASE_IMAGE, docker, tryDocker } from "../../support/engine.ts";
import { inside, launchSandbox, leftBehind, loadDetached } from "../../support/instances.ts";
import type { Sandbox } from "../../support/sandbox.ts";

const unique = () => crypto.randomUUID().slice(0, 8);

function writeRole(sandbox: Sandbox, dockerfile: string, keys = "") {
  sandbox.write("role/jackin.role.toml", `dockerfile = "Dockerfile"\n${keys}\n[claude]\n`);
  sandbox.write("role/Dockerfile", `${dockerfile}\n`);
  return `${sandbox.root}/role`;
}

/** Launches, and counts the builds that it ran. The image goes with the sandbox. */
async function load(sandbox: Sandbox, args: string[]) {
  const outcome = await sandbox.jackin(["load", ...args, "--shell", "--detach", "--debug", "--format", "json"]);
  expect(outcome).toMatchObject({ code: 0 });
  const { instance_id: id, container } = JSON.parse(outcome.stdout);
  const image = await docker(["inspect", "--format", "{{.Config.Image}}", container]);
  sandbox.defer(async () => {
    await tryDocker(["rm", "--force", container]);
    await tryDocker(["rmi", image]);
  });
  return { id, container, log: outcome.stderr, builds: outcome.stderr.match(/docker build /g)?.length ?? 0 };
}

test("a role on the old base builds once, however many launch it, until --rebuild", async () => {
  await using sandbox = await launchSandbox({ env: { SECRET_SOURCE: "tiny" } });
  sandbox.write("home/.config/jackin/config.toml", '[env]\nSHORT_SECRET = "$SECRET_SOURCE"\n');
  const made = `RUN { whoami; cat /proc/sys/kernel/random/uuid; } > ~/made # ${unique()}`;
  const role = writeRole(sandbox, `\uFEFFFROM projectjackin/construct:trixie\r\n${made}\r`);
  const [first, second] = await Promise.all([load(sandbox, [role, "."]), load(sandbox, [role, "."])]);
  expect(first.builds + second.builds).toBe(2);
  const before = await inside(sandbox, first, "cat ~/made");
  expect(before).toStartWith("agent\n");

  const warm = await load(sandbox, [role, "."]);
  expect([warm.builds, warm.log.match(/GET \/images\//g)?.length]).toEqual([0, 1]);
  expect(warm.log).toContain("SHORT_SECRET=…");
  expect(warm.log).not.toContain("=tiny");

  const rebuilt = await load(sandbox, [role, ".", "--rebuild"]);
  expect(await inside(sandbox, rebuilt, "cat ~/made")).not.toBe(before);
});

test("the built-in role has its tools, and JACKIN_CONSTRUCT_IMAGE replaces its base", async () => {
  const base = `custom-base:${unique()}`;
  await using sandbox = await launchSandbox({ env: { JACKIN_CONSTRUCT_IMAGE: base } });
  await docker(["build", "--tag", base, writeRole(sandbox, `FROM ${BASE_IMAGE}\nENV MADE_FROM=${base}`)]);
  sandbox.defer(() => tryDocker(["rmi", base]));
  const tools = "git git-lfs gh ssh zsh curl jq rg fd node npm python3 cc docker xclip xauth wl-copy sudo less ps mise";
  const script = `for tool in ${tools}; do command -v $tool > /dev/null || echo $tool; done; echo $MADE_FROM`;
  expect(await inside(sandbox, await load(sandbox, []), script)).toBe(base);
});

test("a published image stands in for the build at its own commit only, and needs only a shell", async () => {
  await using sandbox = await launchSandbox();
  const published = `published-role:${unique()}`;
  const role = writeRole(sandbox, "FROM debian:trixie-slim\nENV ORIGIN=built", `published_image = "${published}"`);
  const commit = await sandbox.sh("git init -q; git add .; git commit -qm one; git rev-parse HEAD", { cwd: role });
  sandbox.write(
    "image/Dockerfile",
    `FROM debian:trixie-slim\nENV ORIGIN=published\nLABEL jackin.role.git.sha=${commit}`,
  );
  await docker(["build", "--tag", published, `${sandbox.root}/image`]);
  sandbox.defer(() => tryDocker(["rmi", published]));
  const config = `role_repo_refresh_ttl_seconds = 0\n[roles."acme/tool"]\ngit = "${role}"\ntrusted = true\n`;
  sandbox.write("home/.config/jackin/config.toml", config);
  expect(await inside(sandbox, await load(sandbox, ["acme/tool", "."]), "echo $ORIGIN")).toBe("published");

  await sandbox.sh("echo two > notes; git add .; git commit -qm two", { cwd: role });
  expect(await inside(sandbox, await load(sandbox, ["acme/tool", "."]), "echo $ORIGIN")).toBe("built");
});

test.each([
  ["a failed step", "FROM projectjackin/construct:trixie\nRUN echo it-$((6*7)) && exit 9", /did not build[\s\S]*it-42/],
  ["an image with no shell", "FROM scratch\nCOPY Dockerfile /", /has no \/bin\/sh/],
])("%s is one clear error, and leaves nothing", async (_, dockerfile, message) => {
  await using sandbox = await launchSandbox();
  await expect(loadDetached(sandbox, [writeRole(sandbox, dockerfile), ".", "--shell"])).rejects.toThrow(message);
  expect(await leftBehind(sandbox)).toEqual([]);
});
