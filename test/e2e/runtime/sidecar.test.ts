import { expect, test } from "bun:test";
import { readFileSync, statSync } from "node:fs";
import { docker, ORDINARY_USER } from "../../support/engine.ts";
import { inside, launchSandbox, leftBehind } from "../../support/instances.ts";

// No registry is reachable, so the image is made of the instance's own shell.
const IMPORT = "tar -ch /bin/sh $(ldd /bin/sh | grep -o '/[^ ]*') 2> /dev/null | docker import - tiny > /dev/null";
const COMPOSE = `services:
  job:
    image: tiny
    command: [/bin/sh, -c, "read line < /work/in.txt; echo $$line, composed > /work/out.txt"]
    volumes: [".:/work"]
`;

test.each([
  { tier: "rootless", flags: ["--docker"], owner: ORDINARY_USER },
  { tier: "privileged", flags: ["--docker-profile", "compat"], owner: 0 },
])("an instance runs a container and Compose through a $tier sidecar", async ({ tier, flags, owner }) => {
  await using sandbox = await launchSandbox({ uid: ORDINARY_USER });
  sandbox.write("project/compose.yaml", COMPOSE);
  sandbox.write("project/in.txt", "from the host\n");
  const loaded = await sandbox.jackin(["load", "--shell", "--detach", "--format", "json", ...flags]);
  expect(loaded).toMatchObject({ code: 0 });
  expect(loaded.stderr.includes("sidecar is privileged")).toBe(tier === "privileged");
  const { instance_id: id, container } = JSON.parse(loaded.stdout);
  const instance = { id, container };

  expect(await inside(sandbox, instance, `${IMPORT}; docker run --rm tiny /bin/sh -c 'echo nested'`)).toBe("nested");
  await inside(sandbox, instance, "docker compose up --exit-code-from job");
  expect(readFileSync(`${sandbox.project}/out.txt`, "utf8")).toBe("from the host, composed\n");
  expect(statSync(`${sandbox.project}/out.txt`).uid).toBe(owner);

  const ping = 'curl -s --cacert ca.pem "$@" https://$JACKIN_DIND_HOSTNAME:2376/_ping || echo refused';
  const withAndWithoutKey = `cd $DOCKER_CERT_PATH; ping() { ${ping}; }; ping --cert cert.pem --key key.pem; ping`;
  expect(await inside(sandbox, instance, withAndWithoutKey)).toBe("OKrefused");

  await docker(["kill", container, `${container}-dind`]);
  await sandbox.must(["jackin", "load", "--shell", "--detach", ...flags]);
  expect(await inside(sandbox, instance, "docker run --rm tiny /bin/sh -c 'echo kept'")).toBe("kept");

  await sandbox.must(["jackin", "eject", id, "--purge"]);
  expect(await leftBehind(sandbox)).toEqual([]);
});
