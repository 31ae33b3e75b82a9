import { expect, test } from "bun:test";
import { parseListeners, Servers } from "../../../src/capsule/ports/servers.ts";
import { freePort } from "../../support/ports.ts";
import { until } from "../../support/wait.ts";

test("only what listens where localhost reaches it is a server", () => {
  const rows = [
    ["00000000:0001", "0A"],
    ["0100007F:0002", "0A"],
    ["00000000000000000000000001000000:0003", "0A"],
    ["00000000000000000000000000000000:0004", "0A"],
    ["0000000000000000FFFF00000100007F:0005", "0A"],
    // Docker's resolver, another interface, and an open connection.
    ["0B00007F:0006", "0A"],
    ["0200000A:0007", "0A"],
    ["0100007F:0008", "01"],
  ];
  const table = rows.map(([local, state], at) => ` ${at}: ${local} 0:0 ${state} 0:0 00:0 0 1000 0 ${at} 1`).join("\n");
  expect([...parseListeners(table).values()]).toEqual([1, 2, 3, 4, 5]);
});

test("a child's server is listed by name while it runs, and the daemon's own is not", async () => {
  const servers = new Servers(false);
  using own = Bun.listen({ hostname: "127.0.0.1", port: 0, socket: { data() {} } });
  const port = freePort();
  const listed = (wanted: number) => servers.list().find((server) => server.port === wanted);
  {
    await using _child = Bun.spawn([
      process.execPath,
      "-e",
      `Bun.serve({ hostname: "::1", port: ${port}, fetch() {} })`,
    ]);
    expect(await until(() => listed(port), "the server")).toEqual({ port, name: expect.stringContaining("bun") });
  }
  expect([listed(port), listed(own.port)]).toEqual([undefined, undefined]);
});
