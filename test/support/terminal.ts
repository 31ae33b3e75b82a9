import { UnicodeGraphemesAddon } from "@xterm/addon-unicode-graphemes";
import { Terminal } from "@xterm/headless";
import { DARK, type ScreenColours, saveScreenImage } from "../../scripts/lib/screen-image.ts";
import { until } from "./wait.ts";

export interface TerminalOptions {
  cols?: number;
  rows?: number;
  cwd?: string;
  /** The whole environment, but for TERM and COLORTERM. */
  env?: Record<string, string | undefined>;
  colours?: ScreenColours;
  /** Answer the kitty keyboard query, as Ghostty does. */
  kitty?: boolean;
}

/** Linux's ISIG, ICANON and ECHO. */
const COOKED = 0b1011;

export const KEY = {
  enter: "\r",
  escape: "\x1b",
  up: "\x1b[A",
  down: "\x1b[B",
  right: "\x1b[C",
  left: "\x1b[D",
  ctrlC: "\x03",
  palette: "\x1c",
} as const;

/**
 * The operator's terminal: a program on a real PTY, and a model of the screen that answers its queries.
 * It is a Bun.Terminal because bun-pty adds this process's environment and carries only strings.
 */
export class TestTerminal {
  readonly model: Terminal;
  readonly child: Bun.Subprocess;
  /** The exit status, once all output is on the screen. */
  readonly exited: Promise<number>;
  title = "";
  /** What the program has copied through OSC 52. */
  readonly copied: string[] = [];
  readonly #pty: Bun.Terminal;
  readonly #colours: ScreenColours;
  readonly #output: Buffer[] = [];
  readonly #arrivals: number[] = [];
  #diversion: ((chunk: Buffer) => void) | undefined;

  constructor(
    argv: string[],
    { cols = 100, rows = 30, cwd, env, colours = DARK, kitty = false }: TerminalOptions = {},
  ) {
    this.#colours = colours;
    this.model = new Terminal({ cols, rows, allowProposedApi: true, logLevel: "off" });
    this.model.loadAddon(new UnicodeGraphemesAddon());
    const hungUp = Promise.withResolvers<void>();
    this.child = Bun.spawn(argv, {
      cwd,
      env: { TERM: "xterm-256color", COLORTERM: "truecolor", ...env },
      terminal: {
        cols,
        rows,
        data: (_pty, bytes) => {
          const chunk = Buffer.from(bytes);
          this.#output.push(chunk);
          this.#arrivals.push(performance.now());
          if (this.#diversion) this.#diversion(chunk);
          else this.model.write(chunk);
        },
        exit: () => hungUp.resolve(),
      },
    });
    this.#pty = this.child.terminal as Bun.Terminal;
    this.exited = this.child.exited.then(async (status) => {
      // A background process that the program left may keep the PTY open.
      await Promise.race([hungUp.promise, Bun.sleep(1000)]);
      await new Promise<void>((resolve) => this.model.write("", resolve));
      return status;
    });
    this.#answerQueries(kitty);
  }

  /** Everything that the program has written. */
  get output(): string {
    return Buffer.concat(this.#output).toString();
  }

  lines(): string[] {
    const buffer = this.model.buffer.active;
    return Array.from(
      { length: this.model.rows },
      (_, row) =>
        buffer
          .getLine(buffer.baseY + row)
          ?.translateToString()
          .trimEnd() ?? "",
    );
  }

  text(): string {
    return this.lines().join("\n");
  }

  /** Resolves to the screen's text once it matches. */
  async waitFor(wanted: string | RegExp | ((text: string) => boolean), timeoutMs?: number): Promise<string> {
    const matches = (text: string): boolean =>
      typeof wanted === "string" ? text.includes(wanted) : wanted instanceof RegExp ? wanted.test(text) : wanted(text);
    await until(
      () => matches(this.text()),
      () => `${wanted} on this screen:\n${this.text().trimEnd()}`,
      timeoutMs,
    );
    return this.text();
  }

  /** The `performance.now()` at which the bytes of `marker` first arrived, once they have. */
  async arrival(marker: string): Promise<number> {
    await this.waitFor(() => this.output.includes(marker));
    const holdsMarker = (_: unknown, index: number): boolean =>
      Buffer.concat(this.#output.slice(Math.max(0, index - 3), index + 1)).includes(marker);
    return this.#arrivals.find(holdsMarker) ?? Number.NaN;
  }

  /** Sends output to `listener` instead of the model, which catches up when the returned function is called. */
  divert(listener: (chunk: Buffer) => void): () => void {
    const from = this.#output.length;
    this.#diversion = listener;
    return () => {
      this.#diversion = undefined;
      for (const chunk of this.#output.slice(from)) this.model.write(chunk);
    };
  }

  /** The zero-based cell where `text` starts. */
  find(text: string): { x: number; y: number } {
    const lines = this.lines();
    const y = lines.findIndex((line) => line.includes(text));
    const line = lines[y];
    if (line === undefined) throw new Error(`No "${text}" on this screen:\n${this.text()}`);
    return { x: Bun.stringWidth(line.slice(0, line.indexOf(text))), y };
  }

  type(keys: string | Uint8Array): void {
    if (!this.#pty.closed) this.#pty.write(keys);
  }

  paste(text: string): void {
    this.type(this.model.modes.bracketedPasteMode ? `\x1b[200~${text}\x1b[201~` : text);
  }

  /** `button` is the SGR code: add 8 for Alt, 16 for Ctrl. */
  click({ x, y }: { x: number; y: number }, button = 0): void {
    this.type(`\x1b[<${button};${x + 1};${y + 1}M\x1b[<${button};${x + 1};${y + 1}m`);
  }

  hover({ x, y }: { x: number; y: number }): void {
    this.type(`\x1b[<35;${x + 1};${y + 1}M`);
  }

  resize(cols: number, rows: number): void {
    this.model.resize(cols, rows);
    this.#pty.resize(cols, rows);
  }

  /** The modes that a full-screen program has left on; empty when the terminal is as a shell needs it. */
  leftovers(): string[] {
    const { modes, buffer } = this.model;
    const output = this.output;
    const checks = {
      "alternate screen": buffer.active.type === "alternate",
      mouse: modes.mouseTrackingMode !== "none",
      "bracketed paste": modes.bracketedPasteMode,
      "focus reports": modes.sendFocusMode,
      "no autowrap": !modes.wraparoundMode,
      "hidden cursor": output.lastIndexOf("\x1b[?25l") > output.lastIndexOf("\x1b[?25h"),
      "kitty keyboard": (output.match(/\x1b\[>\d+u/g)?.length ?? 0) > (output.match(/\x1b\[<\d*u/g)?.length ?? 0),
    };
    return Object.entries(checks).flatMap(([name, on]) => (on ? [name] : []));
  }

  /** Whether the PTY echoes and edits lines, as it did before the program made it raw. */
  isCooked(): boolean {
    return (this.#pty.localFlags & COOKED) === COOKED;
  }

  /** For a long run, which would otherwise hold every byte. */
  forgetOutput(): void {
    this.#output.length = 0;
    this.#arrivals.length = 0;
  }

  png(path: string): Promise<void> {
    return saveScreenImage(this.model, this.#colours, path);
  }

  /** As when the operator closes the window: the program gets a hang-up. */
  close(): Promise<number> {
    this.#pty.close();
    this.child.kill("SIGHUP");
    return this.exited;
  }

  async [Symbol.asyncDispose](): Promise<void> {
    this.child.kill("SIGKILL");
    await this.close();
  }

  #answerQueries(kitty: boolean): void {
    const { parser } = this.model;
    this.model.onData((reply) => this.type(reply));
    this.model.onTitleChange((title) => {
      this.title = title;
    });
    for (const [code, hex] of [
      [10, this.#colours.foreground],
      [11, this.#colours.background],
    ] as const) {
      const rgb = hex.replace(/#(..)(..)(..)/, "rgb:$1$1/$2$2/$3$3");
      parser.registerOscHandler(code, (data) => {
        if (data === "?") this.type(`\x1b]${code};${rgb}\x1b\\`);
        return true;
      });
    }
    parser.registerOscHandler(52, (data) => {
      this.copied.push(Buffer.from(data.slice(data.indexOf(";") + 1), "base64").toString());
      return true;
    });
    parser.registerCsiHandler({ prefix: "?", final: "u" }, () => {
      if (kitty) this.type("\x1b[?0u");
      return true;
    });
  }
}
