import { describe, expect, test } from "bun:test";
import { existsSync, readFileSync, statSync } from "node:fs";
import { docker, engineSandbox, ORDINARY_USER } from "../../support/engine.ts";
import { inside, json, launchSandbox, leftBehind, loadDetached, shellAnswers } from "../../support/instances.ts";
import { KEY } from "../../support/terminal.ts";

test.each([
  ["root", "socket", undefined],
  ["root", "exec", undefined],
  ["an ordinary user", "socket", ORDINARY_USER],
  ["an ordinary user", "exec", ORDINARY_USER],
])("%s over the %s: load, commit, close the terminal, hardline, exit", async (_who, transport, uid) => {
  await using sandbox = await launchSandbox({
    uid,
    env: { JACKIN_TRANSPORT: transport === "exec" ? "exec" : undefined },
  });
  await sandbox.sh("git init -q");
  const first = sandbox.terminal(["jackin", "load", "--shell"]);
  await shellAnswers(first);
  first.type("echo hi > made && git add made && git commit -qm Made && echo committed-$?\r");
  await first.waitFor("committed-0");
  expect(statSync(`${sandbox.project}/made`).uid).toBe(uid ?? 0);
  expect(await sandbox.sh("git log --format='%an <%ae>, %cn'")).toBe(
    "Test Operator <operator@example.test>, Test Operator",
  );
  await first.close();

  const { instance_id: id, manifest } = await json(sandbox, ["hardline", "--inspect"]);
  expect(manifest.runtime.transport).toBe(transport);
  const second = sandbox.terminal(["jackin", "hardline", id]);
  await second.waitFor("committed-0");
  expect(second.title).toContain("project");
  second.type("exit\r");
  expect(await second.exited).toBe(0);
  expect(second.leftovers()).toEqual([]);
  expect(await leftBehind(sandbox)).toEqual([]);
});

test("a launch that would drop the isolation that was meant says so", async () => {
  await using sandbox = await launchSandbox();
  await sandbox.must(["jackin", "workspace", "create", "shop", "--workdir", "/srv", "--mount", ".:/srv"]);
  const plan = (...args: string[]) => sandbox.jackin(["load", "--dry-run", ...args]);
  expect((await plan("agent-smith")).stderr).toContain("`jackin load agent-smith shop` uses it");
  expect((await plan("shopp")).stderr).toContain("The saved workspaces are: shop.");
  expect(await plan("--carry")).toMatchObject({ code: 2, stderr: expect.stringContaining("Add --isolate") });
});

describe("a launch that cannot work gives one clear error and leaves nothing", () => {
  test.each([
    ["no engine", ["--detach"], { DOCKER_HOST: "unix:///tmp/jk-no-such-engine.sock" }, /engine|Docker/],
    ["a missing folder", ["./nowhere", "--detach"], {}, /no folder .*nowhere/],
    ["a missing mount", ["--mount", "./nowhere", "--detach"], {}, /nowhere does not exist/],
    ["an unknown workspace", ["agent-smith", "shop", "--detach"], {}, /neither a saved workspace nor a folder/],
    ["a failed build", ["../role", ".", "--detach"], {}, /broken on purpose/],
    ["no terminal", [], {}, /add --detach/],
  ])("%s", async (_name, args, env, message) => {
    await using sandbox = await launchSandbox();
    sandbox.write("role/jackin.role.toml", 'dockerfile = "Dockerfile"\n[claude]\n');
    sandbox.write("role/Dockerfile", "FROM projectjackin/construct:trixie\nRUN echo broken on purpose && false\n");
    const { code, stdout, stderr } = await sandbox.jackin(["load", "--shell", ...args], { env });
    expect({ code, stdout }).toEqual({ code: 1, stdout: "" });
    expect(stderr.match(/^error:/gm)).toHaveLength(1);
    expect(stderr.slice(stderr.search(/^error:/m))).toMatch(message);
    expect(await leftBehind(sandbox)).toEqual([]);
  });

  test("an engine that cannot see the host's files", async () => {
    await using sandbox = await launchSandbox();
    const hidden = "mount -t tmpfs tmpfs . && mkdir $PWD/hidden && jackin load $PWD/hidden --shell --detach";
    const { code, stderr } = await sandbox.run(["unshare", "--mount", "sh", "-c", hidden]);
    expect(code).toBe(1);
    expect(stderr).toMatch(/cannot see/);
    expect(await leftBehind(sandbox)).toEqual([]);
  });
});

test("the first load offers host actions once, and a second offers the live instance", async () => {
  await using sandbox = await engineSandbox();
  const first = sandbox.terminal(["jackin", "load", "--shell"]);
  await first.waitFor("Turn on host actions?");
  first.type("y");
  const mark = await shellAnswers(first);
  expect(readFileSync(`${sandbox.home}/.config/jackin/config.toml`, "utf8")).toContain("host_attach = true");

  const second = sandbox.terminal(["jackin", "load", "--shell"]);
  await second.waitFor("already running here");
  second.type(KEY.enter);
  await second.waitFor(mark);
  expect(await first.exited).toBe(3);
  expect(first.leftovers()).toEqual([]);
});

test("a saved workspace is found from inside it, pulled without its hooks, and remembers its role", async () => {
  await using sandbox = await launchSandbox();
  const shop = `${sandbox.root}/my shop, ü`;
  await sandbox.sh(`
    git init -q && git commit -q --allow-empty -m One && git clone -q . "${shop}"
    echo new > pulled && git add pulled && git commit -qm Two
    mkdir "${shop}/src" ../docs && echo manual > ../docs/page
    printf '#!/bin/sh\\ntouch ../hook-ran' > "${shop}/.git/hooks/post-merge" && chmod +x "${shop}/.git/hooks/post-merge"
    printf '[user]\\nemail = work@example.test\\n' > ~/work.gitconfig
    git config --global "includeIf.gitdir:${shop}/.path" ~/work.gitconfig`);
  const file = sandbox.write(
    "home/.config/jackin/workspaces/shop.toml",
    `workdir = "/srv/shop"\ngit_pull_on_entry = true\n[[mounts]]\nsrc = "${shop}"\ndst = "/srv/shop"\n[env]\nFLAVOUR = "mint"\n`,
  );
  const args = ["--shell", "--mount", `${sandbox.root}/docs:/docs:ro`];
  const { data } = await json(sandbox, ["load", "--dry-run", ...args], { cwd: `${shop}/src` });
  expect(data).toMatchObject({ workspace: "shop", workdir: "/srv/shop", role: "agent-smith" });
  expect(data.mounts.map(({ container_dest }) => container_dest)).toEqual(["/docs", "/srv/shop"]);
  expect(existsSync(`${sandbox.home}/.jackin`)).toBe(false);

  const instance = await loadDetached(sandbox, args, { cwd: `${shop}/src` });
  expect(instance.container).toBe(`jk-${instance.id}-shop-agentsmith`);
  const script =
    "pwd; cat pulled /docs/page; echo $FLAVOUR; git config user.email; touch /docs/x 2>/dev/null || echo read-only";
  expect((await inside(sandbox, instance, script)).split("\n")).toEqual([
    "/srv/shop",
    "new",
    "manual",
    "mint",
    "work@example.test",
    "read-only",
  ]);
  expect(existsSync(`${sandbox.root}/hook-ran`)).toBe(false);
  expect(readFileSync(file, "utf8")).toContain('last_role = "agent-smith"');
  expect(
    await docker(["inspect", "--format", "{{range .Mounts}}{{.Source}} {{end}}", instance.container]),
  ).not.toContain("manifests");
  expect((await json(sandbox, ["hardline"], { cwd: shop })).instance_id).toBe(instance.id);
  expect((await json(sandbox, ["status", "shop", instance.id])).instances).toMatchObject([
    { state: "running", branch: "main", pull_request: null },
  ]);
});

test("a lone path is the target, and a linked worktree there can commit", async () => {
  await using sandbox = await launchSandbox();
  await sandbox.sh("git init -q && git commit -q --allow-empty -m One && git worktree add -q ../linked");
  const instance = await loadDetached(sandbox, ["../linked", "--shell"]);
  await inside(sandbox, instance, "git commit -q --allow-empty -m Inside");
  expect(await sandbox.sh("git log -1 --format=%s linked")).toBe("Inside");
});
