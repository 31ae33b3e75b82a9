import { expect, test } from "bun:test";
import { existsSync, readdirSync } from "node:fs";
import { resolve } from "node:path";
import { startCapsule } from "../../support/capsule.ts";
import { CAPSULE } from "../../support/sandbox.ts";
import type { TestTerminal } from "../../support/terminal.ts";
import { until } from "../../support/wait.ts";

const [COLS, ROWS] = [100, 30];
const RECORDINGS = resolve(import.meta.dir, "../../../../shared/recordings");
const STYLES = ["isBold", "isDim", "isItalic", "isBlink", "isInvisible", "isInverse", "isUnderline", "isStrikethrough"];

/** A pane's rows as runs of text and style, then its cursor. The colour of a space's ink cannot be seen, and is left out. */
function looks(terminal: TestTerminal, top: number): string[] {
  const buffer = terminal.model.buffer.active;
  const rows = Array.from({ length: ROWS }, (_, y) => {
    let [row, last] = ["", ""];
    for (let x = 0; x < COLS; x++) {
      const cell = buffer.getLine(top + y).getCell(x);
      if (cell.getWidth() === 0) continue;
      const text = cell.getChars() || " ";
      const inked = text !== " " || cell.isInverse() || cell.isUnderline() || cell.isStrikethrough();
      const style = `{${[cell.getBgColor(), ...(inked ? [cell.getFgColor(), ...STYLES.filter((is) => cell[is]())] : [])]}}`;
      row += (style === last ? "" : style) + text;
      last = style;
    }
    return row;
  });
  return [
    ...rows,
    terminal.leftovers().includes("hidden cursor") ? "hidden" : `${buffer.cursorX},${buffer.cursorY - top}`,
  ];
}

/** Runs one script in a bare tmux pane, and in a capsule attached in another. Each step types, then compares. */
async function compare(script: string, steps: [keys: string, shows: string][], files: Record<string, string> = {}) {
  const program = ["sh", "-c", `export TERM=xterm-256color; until [ -e go ]; do sleep 0.01; done; ${script}`];
  await using capsule = await startCapsule(program);
  const { sandbox } = capsule;
  for (const [name, content] of Object.entries(files)) sandbox.write(`project/${name}`, content);
  const config = sandbox.write("tmux.conf", "set -g status off\nset -as terminal-features ',*:RGB'\n");
  const underTmux = (name: string, rows: number, command: string[]) => {
    const tmux = ["tmux", "-u", "-S", `${sandbox.root}/${name}`, "-f", config];
    sandbox.defer(() => sandbox.run([...tmux, "kill-server"]));
    return sandbox.terminal([...tmux, "new-session", ...command], { cols: COLS, rows });
  };
  const bare = underTmux("bare", ROWS, program);
  const inside = underTmux("inside", ROWS + 2, [CAPSULE, "attach"]);
  await inside.waitFor("jackin");
  sandbox.write("project/go", "");
  for (const [keys, shows] of steps) {
    for (const terminal of [bare, inside]) terminal.type(keys);
    await bare.waitFor(shows);
    // The assertion explains a difference better than a timeout does.
    await until(() => Bun.deepEquals(looks(inside, 1), looks(bare, 0)), "the same screen", 10_000).catch(() => {});
    expect(looks(inside, 1)).toEqual(looks(bare, 0));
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
      ["", "line3("],
      ["\x1b[6~\x1b[B\x1b[F:vsplit\r/line77\r", "line77"],
      ["otyped 語", "typed 語"],
    ],
    { "a.c": SOURCE },
  ));

test("less looks the same inside as without", () =>
  compare(
    "exec less -R a.c",
    [
      ["", "line3("],
      ["/line120\r", "line125"],
      ["\x1bOA\x1bOA\x1bOA", "line118"],
    ],
    { "a.c": SOURCE.replaceAll("return", "\x1b[1;38;5;208mreturn\x1b[m") },
  ));

test("htop looks the same inside as without", async () => {
  // A process that does nothing, and meters that do not move, so that two htops show the same.
  await using idle = Bun.spawn(["sleep", "100"]);
  await compare(
    `HTOPRC=htoprc exec htop -p ${idle.pid}`,
    [
      ["", "sleep 100"],
      ["\x1b[17~", "Sort by"],
    ],
    {
      htoprc:
        "config_reader_min_version=3\ncolumn_meters_0=Hostname\ncolumn_meter_modes_0=2\ncolumn_meters_1=Blank\ncolumn_meter_modes_1=2\n",
    },
  );
});

for (const name of existsSync(RECORDINGS) ? readdirSync(RECORDINGS).filter((file) => file.endsWith(".bin")) : []) {
  test(`the recording ${name} looks the same inside as without`, () =>
    compare(`stty raw -echo; cat '${RECORDINGS}/${name}'; printf '\\0337\\033[30;97HOVER\\0338'; sleep 60`, [
      ["", "OVER"],
    ]));
}
