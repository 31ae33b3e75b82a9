import { expect, test } from "bun:test";
import { LIGHT } from "../../../scripts/lib/screen-image.ts";
import { BASH, startCapsule } from "../../support/capsule.ts";
import { KEY, type TestTerminal } from "../../support/terminal.ts";
import { until } from "../../support/wait.ts";

const PREFIX = "\x02";

async function choose(terminal: TestTerminal, title: string): Promise<void> {
  terminal.type(KEY.palette + title);
  await terminal.waitFor(new RegExp(`├─+┤\\n.*› ${title}`));
  terminal.type(KEY.enter);
}

test("tabs, splits, zoom and names are made from the menu, survive a detach, and end with Exit", async () => {
  await using capsule = await startCapsule();
  const first = capsule.attach({ cols: 101, rows: 30 });
  await first.waitFor("ready$");
  await choose(first, "Split pane");
  await first.waitFor("→ Right");
  first.type(`${KEY.enter}shell${KEY.enter}`);
  await first.waitFor("(2)");
  first.type("echo $JACKIN_AGENT_CODENAME is $(stty size)\r");
  const [, codename] = /(\w+) is 28 50/.exec(await first.waitFor(/is 28 50/));
  expect(first.lines()[0]).toContain(codename);

  first.type("\x1b[<0;51;5M\x1b[<32;31;5M\x1b[<0;31;5m");
  await first.waitFor(() => first.lines()[20].indexOf("│") === 30);
  await choose(first, "Rename tab");
  first.type(`build${KEY.enter}`);
  await choose(first, "Zoom");
  await first.waitFor("build (2) zoom");
  await choose(first, "Detach");
  expect([await first.exited, first.leftovers()]).toEqual([0, []]);

  const second = capsule.attach({ cols: 101, rows: 30, colours: LIGHT, env: { JACKIN_PREFIX: "C-b" } });
  await second.waitFor("build (2) zoom");
  await until(() => second.model.buffer.active.getLine(29).getCell(0).getBgColor() > 0xe00000, "light bars");
  second.type(`${PREFIX}z`);
  await second.waitFor(() => second.lines()[20].indexOf("│") === 30);
  await choose(second, "Exit");
  await second.waitFor("This ends 2 sessions");
  second.type("y");
  expect([await second.exited, await capsule.daemon.exited]).toEqual([0, 0]);
});

test("history is scrolled, searched, copied from and cleared", async () => {
  await using capsule = await startCapsule(BASH);
  const terminal = capsule.attach({ cols: 40, rows: 15 });
  await terminal.waitFor("ready$");
  const url = `https://example.com/${"long/".repeat(12)}end`;
  terminal.type(`clear; echo "(${url})"; seq 5000\r`);
  await terminal.waitFor("5000\nready$");
  terminal.type("\x1b[<64;5;5M");
  await terminal.waitFor("↑3");

  await choose(terminal, "Search history");
  terminal.type("/end)");
  await terminal.waitFor("(https://example.com/");
  await terminal.waitFor("1/1");
  const { x, y } = terminal.find("(https://example.com/");
  terminal.click({ x: x + 3, y: y + 1 });
  terminal.click({ x: x + 3, y: y + 1 });
  await terminal.waitFor("copied");
  await until(() => terminal.copied.length > 0, "the copy");
  expect(terminal.copied).toEqual([url]);

  await choose(terminal, "Clear pane");
  await terminal.waitFor((text) => text.includes("ready$") && !text.includes("5000"));
  expect(await capsule.run("session", "read", "1", "--history")).toBe("ready$");
  expect(terminal.title).toBe("project");
});

test("a pane's mouse reports, key releases, copies and bells cross as asked, and the pointer follows", async () => {
  await using capsule = await startCapsule();
  const terminal = capsule.attach({ kitty: true, env: { TERM_PROGRAM: "ghostty" } });
  const sent = (sequence: string) => until(() => terminal.output.includes(sequence), JSON.stringify(sequence));
  await terminal.waitFor("ready$");
  terminal.hover(terminal.find("Menu"));
  await sent("\x1b]22;pointer\x1b\\");

  const copy = (text: string) => `printf '\\e]52;c;${btoa(text)}\\a'`;
  terminal.type(`clear; ${copy("asked\x1b[201~")}\r`);
  await until(() => terminal.copied.length > 0, "the copy");
  await capsule.open(`${copy("unasked")}; printf '\\a'; cat`);
  await terminal.waitFor("wants to copy");
  await terminal.waitFor(() => terminal.lines()[0].includes("!"));
  expect(terminal.copied).toEqual(["asked[201~"]);
  terminal.click(terminal.find("wants to copy"));
  await until(() => terminal.copied.at(-1) === "unasked", "the offered copy");

  terminal.type("clear; stty raw -echo; printf '\\e[?1002;1006h\\e[>7u\\e[?u'; cat -v\r");
  await terminal.waitFor("^[[?7u");
  await sent("\x1b[=7u");
  terminal.click({ x: 4, y: 9 });
  terminal.type("a\x1b[97;1:3u");
  await terminal.waitFor("^[[<0;5;9M^[[<0;5;9ma^[[97;1:3u");
  terminal.type(KEY.palette);
  await sent("\x1b[=5u");
});
