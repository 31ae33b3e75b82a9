import { expect, test } from "bun:test";
import { statSync } from "node:fs";
import { inSealedNetwork, MOCK_ADDRESS, ORDINARY_USER } from "../../support/engine.ts";
import { inside, launchSandbox, loadDetached } from "../../support/instances.ts";

const CONFIG = "home/.config/jackin/config.toml";
const status = (command: string) => `(${command}) > /dev/null 2>&1 && echo yes || echo no`;

test("a locked instance is held to its limits, and only its own folders are writable", async () => {
  await using sandbox = await launchSandbox({ uid: ORDINARY_USER });
  sandbox.write(CONFIG, '[docker.grants]\nnetwork = "none"\nmemory = "300M"\ncpus = 1.5\npids = 120\nnofile = 777\n');
  const instance = await loadDetached(sandbox, ["--shell", "--docker-profile", "locked"]);
  using outside = inSealedNetwork(() => Bun.serve({ hostname: MOCK_ADDRESS, port: 0, fetch: () => new Response() }));
  const can = async (...commands: string[]) =>
    (await inside(sandbox, instance, commands.map(status).join("\n"))).split("\n");

  expect(await can("touch made ~/made /tmp/made /jackin/run/made", "cp /bin/true ~ && ~/true")).toEqual(["yes", "yes"]);
  expect(
    await can(
      "touch /var/tmp/made",
      "sudo -n true",
      `curl --fail ${outside.url} || curl --noproxy "*" -m 1 ${outside.url}`,
    ),
  ).toEqual(["no", "no", "no"]);
  expect(statSync(`${sandbox.project}/made`).uid).toBe(ORDINARY_USER);

  const quota = "cat /sys/fs/cgroup/cpu/cpu.cfs_quota_us 2> /dev/null || cut -d' ' -f1 /sys/fs/cgroup/cpu.max";
  expect(await inside(sandbox, instance, `whoami; ulimit -Hn; ${quota}`)).toBe("agent\n777\n150000");

  const threads = (count: number) =>
    `python3 -c 'import threading as t; e = t.Event(); [t.Thread(target=e.wait, daemon=True).start() for _ in range(${count})]'`;
  const memory = (megabytes: number) => `python3 -c 'b"x" * (${megabytes} << 20)'`;
  expect(await can(threads(20), threads(130), memory(50), memory(400))).toEqual(["yes", "no", "yes", "no"]);
});

test("the sudo grant gives an ordinary operator root inside", async () => {
  await using sandbox = await launchSandbox({ uid: ORDINARY_USER });
  sandbox.write(CONFIG, "[docker.grants]\nsudo = true\n");
  const instance = await loadDetached(sandbox);
  expect(await inside(sandbox, instance, "id -u; sudo -n id -u 2>&1")).toBe(`${ORDINARY_USER}\n0`);
});
