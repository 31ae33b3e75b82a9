import { expect, test } from "bun:test";
import { createHash } from "node:crypto";
import { startCapsule } from "../../support/capsule.ts";
import { CAPSULE } from "../../support/sandbox.ts";
import { KEY } from "../../support/terminal.ts";
import { until } from "../../support/wait.ts";

test("INV-D1: a second client displaces the first, which is told why and no longer heard", async () => {
  await using capsule = await startCapsule();
  const first = capsule.attach();
  await first.waitFor("ready$");
  first.type("echo one$((1+1))\r");
  const before = await first.waitFor(/one2\nready\$/);
  const second = capsule.attach({}, []);
  expect(await first.exited).toBe(3);
  expect(first.text().replaceAll("\n", "")).toContain(`Displaced: jackin-capsule attach (process ${second.child.pid})`);
  expect(first.leftovers()).toEqual([]);
  expect(await second.waitFor("one2")).toBe(before);
  second.type("echo two$((1+2))\r");
  await second.waitFor("two3");
  expect(first.output).not.toContain("two3");
});

test("INV-D3: a closed terminal leaves the pane working, and a reattach at the same size resizes and erases nothing", async () => {
  await using capsule = await startCapsule();
  const first = capsule.attach();
  await first.waitFor("ready$");
  first.type("trap 'echo WIN$((1))CH' WINCH; echo go$((1)); until [ -e go ]; do sleep 0.01; done; echo done$((1))\r");
  await first.waitFor("go1");
  expect(await first.close()).toBe(129);
  capsule.sandbox.write("project/go", "");
  await capsule.read(1, "done1");
  const second = capsule.attach();
  await second.waitFor("done1");
  second.type("stty size\r");
  expect(await second.waitFor("28 100")).not.toContain("WIN1CH");
  expect(second.output).not.toContain("\x1b[2J");
  second.resize(90, 20);
  await until(() => second.output.includes("\x1b[2J"), "the erase of a resize");
  second.type("until [ \"$(stty size)\" = '18 90' ]; do sleep 0.01; done; echo sized$((1))\r");
  await second.waitFor("sized1");
});

test("the terminal is restored, line settings too, however the client ends", async () => {
  await using capsule = await startCapsule();
  const script = `stty -g; (echo $BASHPID >pid; exec ${CAPSULE} attach); echo "status $?"; stty -g; echo over; read`;
  const endings = {
    143: (pid) => process.kill(pid, "SIGTERM"),
    130: (pid) => process.kill(pid, "SIGINT"),
    0: (_pid, terminal) => terminal.type("\x02d"),
    1: () => capsule.daemon.kill("SIGKILL"),
  };
  for (const status of [143, 130, 0, 1]) {
    const terminal = capsule.sandbox.terminal(["bash", "-c", script], {
      cols: 200,
      kitty: true,
      env: { JACKIN_PREFIX: "C-b" },
    });
    await terminal.waitFor("ready$");
    endings[status](Number(await Bun.file(`${capsule.sandbox.project}/pid`).text()), terminal);
    const lines = (await terminal.waitFor("over")).trim().split("\n");
    expect(lines.slice(-3)).toEqual([`status ${status}`, lines[0], "over"]);
    expect(terminal.leftovers()).toEqual([]);
  }
});

test("keys reach each pane as it asked, whatever the terminal sent", async () => {
  await using capsule = await startCapsule();
  const typed = `\x1b[13;2u\x1b[27;5;99~\x11${KEY.up}é.`;
  for (const [asked, expected] of [
    ["", "\n\x03\x11\x1b[Aé."],
    ["\\e[?1h\\e[>4;2m", "\x1b[27;2;13~\x1b[27;5;99~\x1b[27;5;113~\x1bOAé."],
    ["\\e[>5u", "\x1b[13;2u\x1b[99;5u\x1b[113;5u\x1b[Aé."],
  ]) {
    const id = await capsule.open(`stty raw -echo; printf '${asked}'listening; exec cat >keys`);
    const terminal = capsule.attach({}, ["attach", "--focus", String(id)]);
    await terminal.waitFor("listening");
    terminal.type(typed);
    const received = () =>
      Bun.file(`${capsule.sandbox.project}/keys`)
        .text()
        .catch(() => "");
    await until(async () => (await received()).endsWith("."), "the keys");
    expect(await received()).toBe(expected);
    await capsule.sandbox.sh("rm keys");
  }
});

test("a paste of many megabytes reaches a slow reader once, byte for byte, while other panes stay live", async () => {
  const paste = Buffer.concat(
    Array.from({ length: 12 }, (_, index) => [
      createHash("shake256", { outputLength: 1 << 20 })
        .update(String(index))
        .digest(),
      Buffer.from("\x1c\x1b[200~\x1b[20\r\n"),
    ]).flat(),
  );
  const sent = Buffer.concat([Buffer.from("\x1b[200~"), paste, Buffer.from("\x1b[201~.")]);
  const reader = `stty raw -echo; printf '\\e[?2004hlistening '; until [ -e go ]; do sleep 0.01; done
    head -c ${sent.length} | sha256sum; sleep 60`;
  await using capsule = await startCapsule(["bash", "-c", reader]);
  const terminal = capsule.attach();
  await terminal.waitFor("listening");
  terminal.type(sent);
  await capsule.read(await capsule.open("echo alive; sleep 60"), "alive");
  // The palette key is behind the paste, which nobody has read yet.
  terminal.type(KEY.palette);
  await terminal.waitFor("New tab");
  terminal.type(KEY.palette);
  capsule.sandbox.write("project/go", "");
  await terminal.waitFor(createHash("sha256").update(sent).digest("hex"));
});

test("a client that stops reading stalls no pane, and then shows the newest screen", async () => {
  await using capsule = await startCapsule();
  const terminal = capsule.attach({ cols: 200, rows: 60 });
  await terminal.waitFor("ready$");
  terminal.child.kill("SIGSTOP");
  const flood = "for i in $(seq 60); do head -c 9000 /dev/urandom | base64 -w 200; sleep 0.017; done; echo over$((1))";
  await capsule.run("session", "send", "1", flood);
  await capsule.read(1, "over1");
  terminal.child.kill("SIGCONT");
  await terminal.waitFor(/over1\nready\$/);
  expect(terminal.lines().slice(1, -1).join("\n")).toBe(await capsule.read(1, "over1"));
});

test("a pane is told the colours of the operator's terminal", async () => {
  await using capsule = await startCapsule();
  const terminal = capsule.attach({ colours: { foreground: "#102030", background: "#fafbfc" } });
  await terminal.waitFor("ready$");
  terminal.type(`printf '\\e]11;?\\a'; read -rsd $'\\a' reply; echo "got \${reply#*;}"\r`);
  await terminal.waitFor("got rgb:fafa/fbfb/fcfc");
});
