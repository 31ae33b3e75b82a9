import { expect, test } from "bun:test";
import { launchSandbox, loadDetached } from "../../support/instances.ts";
import { until } from "../../support/wait.ts";

test("a server on the container's IPv6 loopback alone is forwarded", async () => {
  await using sandbox = await launchSandbox();
  sandbox.write(
    "project/server.js",
    'require("http").createServer((_, reply) => reply.end("over IPv6")).listen(8000, "::1", () => console.log("Serving"))',
  );
  const { id } = await loadDetached(sandbox);
  await sandbox.must(["jackin", "send", id, "node server.js"]);
  await sandbox.must(["jackin", "wait", id, "--match", "Serving", "--timeout", "30"]);
  const probe = Bun.listen({ hostname: "127.0.0.1", port: 0, socket: { data() {} } });
  const { port } = probe;
  probe.stop(true);
  sandbox.spawn(["jackin", "forward", id, `8000:${port}`]);
  const response = await until(() => fetch(`http://127.0.0.1:${port}/`).catch(() => undefined), "the forward");
  expect(await response.text()).toBe("over IPv6");
});
