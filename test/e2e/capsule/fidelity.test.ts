import { expect, test } from "bun:test";
import { existsSync, readdirSync } from "node:fs";
import { resolve } from "node:path";
import { UnicodeGraphemesAddon } from "@xterm/addon-unicode-graphemes";
import { Terminal } from "@xterm/headless";
import { startCapsule } from "../../support/capsule.ts";
import { CAPSULE } from "../../support/sandbox.ts";
import { until } from "../../support/wait.ts";

const [COLS, ROWS] = [100, 30];
const RECORDINGS = resolve(import.meta.dir, "../../../../shared/recordings");
const STYLES = ["isBold", "isDim", "isItalic", "isBlink", "isInvisible", "isInverse", "isUnderline", "isStrikethrough"];

/** Rows as runs of text and style. What cannot be seen, such as the colour of a space's ink, is left out. */
async function looks(capture: string): Promise<string[]> {
  const model = new Terminal({ cols: COLS * 2, rows: ROWS + 3, allowProposedApi: true, convertEol: true });
  model.loadAddon(new UnicodeGraphemesAddon());
  await new Promise<void>((done) => model.write(capture, done));
  return Array.from({ length: ROWS + 2 }, (_, y) => {
    let [row, last] = ["", "{-1}"];
    for (let x = 0; x < model.cols; x++) {
      const cell = model.buffer.active.getLine(y).getCell(x);
      if (cell.getWidth() === 0) continue;
      const text = cell.getChars() || " ";
      const inked = text !== " " || cell.isInverse() || cell.isUnderline() || cell.isStrikethrough();
      const style = `{${[cell.getBgColor(), ...(inked ? [cell.getFgColor(), ...STYLES.filter((is) => cell[is]())] : [])]}}`;
      row += (style === last ? "" : style) + text;
      last = style;
    }
    return row.trimEnd();
  });
}

/** Runs one script in a bare tmux pane, and in a capsule attached in another. Each step types, then compares. */
async function compare(script: string, steps: [keys: string[], shows: string][], files: Record<string, string> = {}) {
  const program = ["sh", "-c", `export TERM=xterm-256color; until [ -e go ]; do sleep 0.01; done; ${script}`];
  await using capsule = await startCapsule(program);
  const { sandbox } = capsule;
  for (const [name, content] of Object.entries(files)) sandbox.write(`project/${name}`, content);
  const config = sandbox.write("tmux.conf", "set -g status off\n");
  const tmux = async (...args: string[]) =>
    (await sandbox.run(["tmux", "-u", "-S", `${sandbox.root}/tmux`, "-f", config, ...args])).stdout;
  sandbox.defer(() => tmux("kill-server"));
  await tmux("new-session", "-d", "-s", "bare", "-x", `${COLS}`, "-y", `${ROWS}`, ...program);
  await tmux("new-session", "-d", "-s", "inside", "-x", `${COLS}`, "-y", `${ROWS + 2}`, CAPSULE, "attach");
  await until(async () => (await tmux("capture-pane", "-p", "-t", "inside")).includes("jackin"), "the first frame");
  sandbox.write("project/go", "");

  const screen = async (session: string, top: number) => {
    const capture = await tmux("capture-pane", "-peN", "-t", session);
    const cursor = await tmux(
      "display",
      "-p",
      "-t",
      session,
      `#{?cursor_flag,#{cursor_x} #{e|-:#{cursor_y},${top}},hidden}`,
    );
    return { text: Bun.stripANSI(capture), seen: [...(await looks(capture)).slice(top, top + ROWS), cursor] };
  };
  for (const [keys, shows] of steps) {
    for (const session of keys.length > 0 ? ["bare", "inside"] : []) await tmux("send-keys", "-t", session, ...keys);
    let [bare, inside] = [undefined, undefined];
    const settled = async () => {
      [bare, inside] = await Promise.all([screen("bare", 0), screen("inside", 1)]);
      return bare.text.includes(shows) && Bun.deepEquals(inside.seen, bare.seen);
    };
    // The assertions below explain a difference better than a timeout does.
    await until(settled, "the same screen", 20_000).catch(() => {});
    expect(bare.text).toContain(shows);
    expect(inside.seen).toEqual(bare.seen);
  }
}

const SOURCE = Array.from(
  { length: 200 },
  (_, n) => `int line${n}(void) {\treturn ${n}; } /* 日本語 é ${"long ".repeat(n % 23)}*/\n`,
).join("");

test("vim looks the same inside as without", () =>
  compare(
    `exec vim -N -u NONE -n -i NONE -c 'set bg=dark number cursorline hlsearch' -c 'syntax on' a.c`,
    [
      [[], "line3("],
      [["NPage", "Down", "End", ":vsplit", "Enter", "/line77", "Enter"], "line77"],
      [["O", "typed 語", "Escape"], "typed 語"],
    ],
    { "a.c": SOURCE },
  ));

test("less looks the same inside as without", () =>
  compare(
    "exec less -R a.c",
    [
      [[], "line3("],
      [["/line120", "Enter"], "line125"],
      [["Up", "Up", "Up"], "line118"],
    ],
    { "a.c": SOURCE.replaceAll("return", "\x1b[1;38;5;208mreturn\x1b[m") },
  ));

test("htop looks the same inside as without", async () => {
  // A process that does nothing, and no meters, so that two htops show the same.
  await using idle = Bun.spawn(["sleep", "100"]);
  await compare(`exec htop --no-meters -p ${idle.pid}`, [
    [[], "sleep 100"],
    [["F6"], "Sort by"],
  ]);
});

for (const name of existsSync(RECORDINGS) ? readdirSync(RECORDINGS).filter((file) => file.endsWith(".bin")) : []) {
  test(`the recording ${name} looks the same inside as without`, () =>
    compare(`stty raw -echo; cat '${RECORDINGS}/${name}'; printf '\\0337\\033[30;97HOVER\\0338'; sleep 60`, [
      [[], "OVER"],
    ]));
}
