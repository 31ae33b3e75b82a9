import { chmodSync, copyFileSync, mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { dirname, resolve } from "node:path";
import { CAPSULE, JACKIN } from "../../scripts/lib/root.ts";
import { type TerminalOptions, TestTerminal } from "./terminal.ts";

export { CAPSULE, JACKIN };

type Env = Record<string, string | undefined>;

export interface SandboxOptions {
  env?: Env;
  /** Run everything as this ordinary user; the tests must be root. */
  uid?: number;
}

export interface CommandOptions {
  cwd?: string;
  env?: Env;
  stdin?: string | Uint8Array;
}

export interface Outcome {
  code: number;
  stdout: string;
  stderr: string;
}

/** A scratch home and project folder, and an emptied environment in which to run the compiled binaries. */
export class Sandbox {
  // Directly under /tmp, since socket paths below it must stay short.
  readonly root: string = realpathSync(mkdtempSync("/tmp/jk-"));
  readonly home: string = `${this.root}/home`;
  /** The default working directory. */
  readonly project: string = `${this.root}/project`;
  /** First on PATH, for stand-ins of host programs. */
  readonly bin: string = `${this.root}/bin`;
  readonly env: Env;
  readonly #uid: number | undefined;
  readonly #cleanups: (() => unknown)[] = [];
  #jackin = JACKIN;

  constructor({ env, uid }: SandboxOptions = {}) {
    this.#uid = uid;
    this.env = {
      HOME: this.home,
      PATH: `${this.bin}:${dirname(JACKIN)}:/usr/local/bin:/usr/bin:/bin`,
      LANG: "C.UTF-8",
      ...env,
    };
    for (const folder of [this.home, this.project, this.bin]) mkdirSync(folder);
    chmodSync(this.root, 0o755);
    if (uid !== undefined) {
      // The checkout may be in a folder that this user cannot enter.
      this.#jackin = `${this.bin}/jackin`;
      copyFileSync(JACKIN, this.#jackin);
    }
    this.write(
      "home/.gitconfig",
      "[user]\n\tname = Test Operator\n\temail = operator@example.test\n[init]\n\tdefaultBranch = main\n",
    );
  }

  /** Writes a file, given relative to `root`, and returns its absolute path. */
  write(path: string, content: string | Uint8Array, mode = 0o644): string {
    const absolute = resolve(this.root, path);
    mkdirSync(dirname(absolute), { recursive: true });
    writeFileSync(absolute, content, { mode });
    if (this.#uid !== undefined) Bun.spawnSync(["chown", "-R", `${this.#uid}:${this.#uid}`, this.root]);
    return absolute;
  }

  /** Starts a program with piped output; it is killed when the sandbox is disposed of. */
  spawn(
    argv: string[],
    { cwd = this.project, env, stdin }: CommandOptions = {},
  ): Bun.Subprocess<Blob | "ignore", "pipe", "pipe"> {
    const child = Bun.spawn(this.#asUser(argv), {
      cwd,
      env: { ...this.env, ...env },
      stdin: stdin === undefined ? "ignore" : new Blob([stdin]),
      stdout: "pipe",
      stderr: "pipe",
    });
    this.defer(() => {
      child.kill("SIGKILL");
      return child.exited;
    });
    return child;
  }

  async run(argv: string[], options?: CommandOptions): Promise<Outcome> {
    const child = this.spawn(argv, options);
    const [code, stdout, stderr] = await Promise.all([child.exited, child.stdout.text(), child.stderr.text()]);
    return { code, stdout, stderr };
  }

  /** The trimmed stdout of a program that must succeed. */
  async must(argv: string[], options?: CommandOptions): Promise<string> {
    const { code, stdout, stderr } = await this.run(argv, options);
    if (code !== 0) throw new Error(`${argv.join(" ")} exited ${code}:\n${stdout}${stderr}`);
    return stdout.trim();
  }

  sh(script: string, options?: CommandOptions): Promise<string> {
    return this.must(["bash", "-euc", script], options);
  }

  jackin(args: string[], options?: CommandOptions): Promise<Outcome> {
    return this.run([this.#jackin, ...args], options);
  }

  capsule(args: string[], options?: CommandOptions): Promise<Outcome> {
    return this.run([CAPSULE, ...args], options);
  }

  /** Runs a program on a real PTY. `jackin` and `jackin-capsule` are on PATH. */
  terminal(argv: string[], options: TerminalOptions = {}): TestTerminal {
    const terminal = new TestTerminal(this.#asUser(argv), {
      cwd: this.project,
      ...options,
      env: { ...this.env, ...options.env },
    });
    this.defer(() => terminal[Symbol.asyncDispose]());
    return terminal;
  }

  /** Runs at disposal, last first, before the folder is removed. */
  defer(cleanup: () => unknown): void {
    this.#cleanups.push(cleanup);
  }

  async dispose(): Promise<void> {
    while (this.#cleanups.length > 0) await this.#cleanups.pop()?.();
    rmSync(this.root, { recursive: true, force: true, maxRetries: 3 });
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.dispose();
  }

  #asUser(argv: string[]): string[] {
    return this.#uid === undefined
      ? argv
      : ["setpriv", `--reuid=${this.#uid}`, `--regid=${this.#uid}`, "--clear-groups", ...argv];
  }
}
