import { expect, test } from "bun:test";
import { statSync } from "node:fs";
import { ensureDebianPackages } from "../../../scripts/tools.ts";
import { cacheAgents, MADE_UP_KEY } from "../../support/agents.ts";
import { ORDINARY_USER } from "../../support/engine.ts";
import { inside, launchSandbox, leftBehind, loadDetached, shellAnswers } from "../../support/instances.ts";

// No registry is reachable, so this stands in for Alpine: BusyBox and musl's loader, with no glibc, Git or bash.
const DOCKERFILE = `FROM scratch
COPY busybox /bin/
COPY ld-musl-* /lib/
RUN ["/bin/busybox", "--install", "-s", "/bin"]
`;

test("a role with musl and no Git gives a shell, and says what cannot work in it", async () => {
  await ensureDebianPackages(["busybox-static", "musl"]);
  await using sandbox = await launchSandbox({ uid: ORDINARY_USER, env: { ANTHROPIC_API_KEY: MADE_UP_KEY } });
  await cacheAgents(sandbox, "claude", "codex");
  sandbox.write("role/Dockerfile", DOCKERFILE);
  sandbox.write("role/jackin.role.toml", 'dockerfile = "Dockerfile"\nagents = ["claude", "codex"]\n[claude]\n[codex]\n');
  await sandbox.sh("cp -L /bin/busybox /lib/ld-musl-*.so.1 ../role; git init -q; git commit -q --allow-empty -m First");

  const instance = await loadDetached(sandbox, ["../role", ".", "--shell"]);
  expect(await inside(sandbox, instance, "touch made; codex --version")).toStartWith("codex");
  expect(statSync(`${sandbox.project}/made`).uid).toBe(ORDINARY_USER);
  const claude = sandbox.terminal(["jackin", "hardline", "--new", "--agent", "claude"]);
  await claude.waitFor("glibc");
  console.log(claude.text());
  await claude.close();
  await sandbox.must(["jackin", "eject", instance.id, "--purge"]);

  const shell = sandbox.terminal(["jackin", "load", "../role", ".", "--shell"]);
  await shellAnswers(shell);
  shell.type("exit\r");
  expect(await shell.exited).toBe(0);
  expect(await leftBehind(sandbox)).toEqual([]);

  const isolated = await sandbox.jackin(["load", "../role", ".", "--shell", "--detach", "--isolate", "--force", "--format", "json"]);
  console.log(isolated);
  const id = JSON.parse(isolated.stdout).instance_id;
  console.log(await sandbox.jackin(["diff", id]));
  const t = sandbox.terminal(["jackin", "hardline"]);
  await shellAnswers(t);
  t.type("echo x > y; exit\r");
  await Bun.sleep(4000);
  console.log(t.text());
  console.log(await sandbox.jackin(["eject", id, "--purge"]));
});
