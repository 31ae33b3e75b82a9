import { expect, test } from "bun:test";
import { statSync } from "node:fs";
import { ensureDebianPackages } from "../../../scripts/tools.ts";
import { cacheAgents, MADE_UP_KEY } from "../../support/agents.ts";
import { ORDINARY_USER } from "../../support/engine.ts";
import { inside, launchSandbox, loadDetached, shellAnswers } from "../../support/instances.ts";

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
  sandbox.write(
    "role/jackin.role.toml",
    'dockerfile = "Dockerfile"\nagents = ["claude", "codex"]\n[claude]\n[codex]\n',
  );
  await sandbox.sh("cp -L /bin/busybox /lib/ld-musl-*.so.1 ../role; git init -q; git commit -q --allow-empty -m First");

  const instance = await loadDetached(sandbox, ["../role", ".", "--shell"]);
  expect(await inside(sandbox, instance, "touch made; codex --version")).toStartWith("codex");
  expect(statSync(`${sandbox.project}/made`).uid).toBe(ORDINARY_USER);
  const claude = sandbox.terminal(["jackin", "hardline", "--new", "--agent", "claude"]);
  await claude.waitFor("Claude Code needs glibc");
  await claude.close();
  await sandbox.must(["jackin", "eject", instance.id, "--purge"]);

  // The host judges isolated work in another image, which has Git.
  const isolated = await loadDetached(sandbox, ["../role", ".", "--shell", "--isolate", "--force"]);
  const terminal = sandbox.terminal(["jackin", "hardline", isolated.id]);
  await shellAnswers(terminal);
  terminal.type("echo unsaved > note; exit\r");
  await terminal.waitFor("could not be checked: git is not installed");
  expect(await sandbox.must(["jackin", "diff", isolated.id])).toContain("+unsaved");
});
