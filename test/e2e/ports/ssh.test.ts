import { expect, test } from "bun:test";
import { startForge, startSshAgent } from "../../support/host-servers.ts";
import { type Instance, inside, launchSandbox } from "../../support/instances.ts";
import type { Sandbox } from "../../support/sandbox.ts";

async function load(sandbox: Sandbox, ...flags: string[]): Promise<Instance & { said: string }> {
  const loaded = await sandbox.jackin(["load", "--shell", "--detach", "--format", "json", ...flags]);
  expect(loaded).toMatchObject({ code: 0 });
  const { instance_id: id, container } = JSON.parse(loaded.stdout);
  return { id, container, said: loaded.stderr };
}

test("without the grant there is no agent, load says so, and a signing setting blocks nothing", async () => {
  await using sandbox = await launchSandbox();
  await startSshAgent(sandbox);
  await sandbox.sh(`git init -q; git remote add origin git@forge.test:shop.git
    git config commit.gpgSign true; git config tag.gpgSign true`);
  const instance = await load(sandbox);
  expect(instance.said).toMatch(/A push to origin \(forge\.test\) will not work: .*--ssh-agent/);
  expect(instance.said).toContain("Commits inside are not signed");
  const script = `git commit -q --allow-empty -m Plain; git tag -m One v1; git log --format='%G? %s'
    ssh-add -l 2> /dev/null || echo $?`;
  expect(await inside(sandbox, instance, script)).toBe("N Plain\n2");
});

test("with it, a detached and isolated instance signs and pushes over the exec, and cannot change the agent", async () => {
  await using sandbox = await launchSandbox({ env: { JACKIN_TRANSPORT: "exec" } });
  const forge = await startForge(sandbox, await startSshAgent(sandbox));
  sandbox.write("home/.config/jackin/config.toml", "[docker.grants]\nssh_agent = true\n");
  await sandbox.sh(`git init -q; git remote add origin ${forge.url}; git commit -q --allow-empty -m First`);
  const instance = await load(sandbox, "--isolate", "--host-port", String(forge.port));
  expect(instance.said).toContain("Commits are signed through your SSH agent.");
  await inside(
    sandbox,
    instance,
    "git commit -q --allow-empty -m Second; git verify-commit HEAD; git push origin main",
  );
  expect(await forge.log()).toBe("G Second\nG First");

  const script =
    "ssh-add -D 2> /dev/null || echo refused; ssh-add -l | wc -l; grep -c ed25519 /etc/ssh/ssh_known_hosts";
  expect(await inside(sandbox, instance, script)).toBe("refused\n2\n1");
});
