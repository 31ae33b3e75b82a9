import { afterAll, beforeAll, describe, expect, test } from "bun:test";
import { randomBytes } from "node:crypto";
import { recorded } from "../../support/desktop.ts";
import { choose } from "../../support/host-session.ts";
import { type Instance, inside, json, launchSandbox, loadDetached, shellAnswers } from "../../support/instances.ts";
import { forward, freePort, page, relaysOf, untilClosed } from "../../support/ports.ts";
import type { Sandbox } from "../../support/sandbox.ts";
import { KEY, type TestTerminal } from "../../support/terminal.ts";
import { until } from "../../support/wait.ts";

const serve = (text: string) => Bun.serve({ hostname: "127.0.0.1", port: 0, fetch: () => new Response(text) });

describe.each(["socket", "exec"])("ports over the %s", (transport) => {
  const [local, everywhere, callback] = [freePort(), freePort(), freePort()];
  const [granted, other] = [serve("granted"), serve("other")];
  let sandbox: Sandbox;
  let instance: Instance;
  let terminal: TestTerminal;
  let opened: () => string[];

  beforeAll(async () => {
    sandbox = await launchSandbox({ env: { JACKIN_HOST_ATTACH: "1", JACKIN_TRANSPORT: transport, BROWSER: "true" } });
    opened = recorded(sandbox, "xdg-open");
    const mount = ["--workdir", sandbox.project, "--mount", sandbox.project];
    await sandbox.must(["jackin", "workspace", "create", "shop", ...mount, "--host-port", `5432:${granted.port}`]);
    instance = await loadDetached(sandbox, ["--shell", "--host-port", String(granted.port)]);
    sandbox.write(
      "project/servers.js",
      `const answer = (text) => (request, response) =>
         request.method === "POST" ? request.pipe(response) : response.end(text);
       const { createServer } = require("node:http");
       createServer(answer("local")).listen(${local}, "127.0.0.1");
       createServer(answer("everywhere")).listen(${everywhere}, "0.0.0.0");
       createServer(answer("signed in")).listen(${callback}, "127.0.0.1");`,
    );
    await inside(sandbox, instance, "setsid node servers.js >/dev/null 2>&1 &");
    await until(async () => (await json(sandbox, ["forward", instance.id])).servers.length === 3, "the servers");
  });
  afterAll(async () => {
    await sandbox?.dispose();
    await Promise.all([granted.stop(true), other.stop(true)]);
  });

  test("granted host ports answer while detached and no other does", async () => {
    const get = (url: string) => `curl -s ${url} || printf refused; echo`;
    const urls = [`127.0.0.1:${granted.port}`, "'localhost:5432'", `localhost:${other.port}`];
    expect(await inside(sandbox, instance, urls.map(get).join("\n"))).toBe("granted\ngranted\nrefused");
  });

  test("a killed relay comes back with the next command", async () => {
    const [pid] = await relaysOf(sandbox, instance.id);
    process.kill(pid, "SIGKILL");
    await until(async () => (await relaysOf(sandbox, instance.id)).length === 0, "the relay's end");
    expect(await inside(sandbox, instance, "curl -s localhost:5432")).toBe("granted");
  });

  test("servers are listed, and nothing listens on the host for them", async () => {
    const servers = [local, everywhere, callback].sort((a, b) => a - b).map((port) => ({ port, name: "node" }));
    expect((await json(sandbox, ["forward", instance.id])).servers).toEqual(servers);
    expect(await page(local)).toBeUndefined();
  });

  test("`forward` carries bytes both ways, until it is stopped", async () => {
    const { hostPort, command, printed } = await forward(sandbox, instance.id, everywhere);
    expect(printed).toEqual({ schema_version: "v1", instance_id: instance.id, port: everywhere, host_port: hostPort });
    expect(await page(hostPort)).toBe("everywhere");
    const body = randomBytes(8_000_000);
    const echoed = await (await fetch(`http://127.0.0.1:${hostPort}/`, { method: "POST", body })).bytes();
    expect(body.equals(echoed)).toBe(true);
    command.kill("SIGINT");
    await untilClosed(hostPort);
  });

  test("`forward` names what is wrong", async () => {
    const failure = async (port: string) => (await sandbox.jackin(["forward", instance.id, port])).stderr;
    expect(await failure(`${local}:${other.port}`)).toContain(`Port ${other.port} is in use on the host.`);
    expect(await failure("5432")).toContain("this machine's own port");
    expect(await failure("70000")).toContain('"70000" is not a port.');
  });

  test("the palette forwards a server, and stops it", async () => {
    terminal = sandbox.terminal(["jackin", "hardline", instance.id], { cols: 160, rows: 40 });
    await shellAnswers(terminal, instance.id);
    choose(terminal, `Forward port ${local}`);
    await terminal.waitFor(`Forwarding ${local}`);
    expect(await page(local)).toBe("local");
    choose(terminal, `Stop forwarding port ${local}`);
    await untilClosed(local);
  });

  test("$BROWSER only offers a link, and opening it forwards its port first", async () => {
    terminal.type(`"$BROWSER" http://0.0.0.0:${local}/app\r`);
    await terminal.waitFor(`A program offers 0.0.0.0:${local}/app`);
    expect([opened(), await page(local)]).toEqual([[], undefined]);
    choose(terminal, "Open offered link");
    await until(() => opened().length === 1, "the opener");
    expect([opened(), await page(local)]).toEqual([[`http://localhost:${local}/app`], "local"]);
  });

  test("a sign-in link brings its callback port, and a detach takes all away", async () => {
    const url = `https://issuer.test/authorize?redirect_uri=${encodeURIComponent(`http://localhost:${callback}/cb`)}`;
    terminal.type(`xdg-open '${url}'\r`);
    await terminal.waitFor("A program offers issuer.test");
    terminal.click(terminal.find("A program offers issuer.test"));
    await until(() => opened().includes(url), "the opener");
    expect(await page(callback)).toBe("signed in");
    terminal.type(`${KEY.palette}Detach\r`);
    await Promise.all([untilClosed(callback), untilClosed(local)]);
  });

  test("the relay and a forward end with the container", async () => {
    const { command } = await forward(sandbox, instance.id, local);
    await sandbox.must(["jackin", "eject", instance.id]);
    expect(await command.exited).toBe(0);
    await until(async () => (await relaysOf(sandbox, instance.id)).length === 0, "the relay's end");
  });
});
