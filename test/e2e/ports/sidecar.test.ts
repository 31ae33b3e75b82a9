import { expect, test } from "bun:test";
import { ORDINARY_USER } from "../../support/engine.ts";
import { inside, json, launchSandbox, loadDetached } from "../../support/instances.ts";
import { until } from "../../support/wait.ts";

// No registry is reachable, so the image is made of the instance's own Perl.
const IMPORT = "tar -ch /bin/perl $(ldd /bin/perl | grep -o '/[^ ]*') 2> /dev/null | docker import - tiny";
const SERVER = `socket(S, 2, 1, 0); bind(S, pack("Snx12", 2, 80)); listen(S, 5);
  while (accept(C, S)) { sysread(C, $_, 4096); print C "HTTP/1.0 200 OK\\r\\n\\r\\nnested"; close(C) }`;

test.each([
  { tier: "rootless", flags: ["--docker"] },
  { tier: "privileged", flags: ["--docker-profile", "compat"] },
])("the ports that a $tier sidecar publishes answer on localhost", async ({ flags }) => {
  await using sandbox = await launchSandbox({ uid: ORDINARY_USER });
  const instance = await loadDetached(sandbox, ["--shell", ...flags]);
  const run = `docker run -d --name web -p 8080:80 -p 127.0.0.1:8081:80 tiny /bin/perl -e '${SERVER}'`;
  await inside(sandbox, instance, `${IMPORT}; ${run}`);
  const servers = async () => (await json(sandbox, ["forward", instance.id])).servers.sort((a, b) => a.port - b.port);
  const both = "curl -s localhost:8080 || true; echo; curl -s localhost:8081 || true";
  let got = "";
  const answered = async () => {
    got = await inside(sandbox, instance, both);
    return got === "nested\nnested";
  };
  await until(answered, () => `both ports, but got "${got}"`, 8000);
  expect(await servers()).toEqual([8080, 8081].map((port) => ({ port, name: "web" })));

  await inside(sandbox, instance, "docker rm --force web");
  await until(async () => (await servers()).length === 0, "the ports to go");
});
