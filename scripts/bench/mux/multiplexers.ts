import { existsSync } from "node:fs";
import { Sandbox } from "../../../test/support/sandbox.ts";
import type { TestTerminal } from "../../../test/support/terminal.ts";
import { until } from "../../../test/support/wait.ts";
import { CAPSULE } from "../../lib/root.ts";
import { condaProgram } from "../../tools.ts";

export const PROMPT = "ready>";
const SIZE = { cols: 160, rows: 48 };
const HISTORY = 10_000;

interface Server {
  pid: number;
  attach: string[];
  /** The command that opens a tab without focusing it, where there is one. */
  hiddenTab?: string[];
}

/** A multiplexer with its default chrome, one shell, and a client attached on a real PTY. */
export interface Multiplexer extends AsyncDisposable {
  sandbox: Sandbox;
  serverPid: number;
  terminal: TestTerminal;
  /** Starts another client; the first one stays as it is. */
  attach(): TestTerminal;
  openHiddenTab(script: string): Promise<void>;
}

const SERVERS = {
  async jackin(sandbox: Sandbox, shell: string): Promise<Server> {
    sandbox.env.JACKIN_RUN_DIR = sandbox.home;
    const { pid } = sandbox.spawn([CAPSULE, "daemon", "--", shell]);
    await until(() => existsSync(`${sandbox.home}/jackin.sock`), "the daemon's socket");
    return { pid, attach: [CAPSULE, "attach"], hiddenTab: [CAPSULE, "session", "new", "--"] };
  },

  async tmux(sandbox: Sandbox, shell: string): Promise<Server> {
    const config = sandbox.write("tmux.conf", `set -g history-limit ${HISTORY}\nset -as terminal-features ',*:RGB'\n`);
    const tmux = [await condaProgram("tmux"), "-S", `${sandbox.home}/tmux.sock`, "-f", config];
    const pid = Number(await sandbox.must([...tmux, "new-session", "-d", "-P", "-F", "#{pid}", shell]));
    sandbox.defer(() => sandbox.run([...tmux, "kill-server"]));
    return { pid, attach: [...tmux, "attach"], hiddenTab: [...tmux, "new-window", "-d"] };
  },

  async zellij(sandbox: Sandbox, shell: string): Promise<Server> {
    const zellij = await condaProgram("zellij");
    const settings = [
      `default_shell "${shell}"`,
      `scroll_buffer_size ${HISTORY}`,
      "show_startup_tips false",
      "show_release_notes false",
    ];
    sandbox.write("home/.config/zellij/config.kdl", settings.join("\n"));
    Object.assign(sandbox.env, { ZELLIJ_SOCKET_DIR: `${sandbox.home}/zellij`, TMPDIR: sandbox.home });
    await sandbox.must([zellij, "attach", "--create-background", "bench"]);
    sandbox.defer(() => sandbox.run([zellij, "kill-session", "bench"]));
    const pid = Number(await sandbox.must(["pgrep", "--full", "--oldest", `zellij --server ${sandbox.home}/`]));
    return { pid, attach: [zellij, "attach", "bench"] };
  },
};

export async function startMultiplexer(name: keyof typeof SERVERS): Promise<Multiplexer> {
  const sandbox = new Sandbox();
  try {
    const shell = sandbox.write("bin/shell", `#!/bin/sh\nPS1='${PROMPT} ' exec /bin/sh\n`, 0o755);
    // As in real use, where the capsule also watches the branch.
    await sandbox.sh("git init -q && git commit -q --allow-empty -m First");
    const server = await SERVERS[name](sandbox, shell);
    const attach = (): TestTerminal => sandbox.terminal(server.attach, SIZE);
    const terminal = attach();
    await terminal.waitFor(PROMPT);
    return {
      sandbox,
      serverPid: server.pid,
      terminal,
      attach,
      async openHiddenTab(script) {
        if (!server.hiddenTab) throw new Error(`${name} cannot open a tab without focusing it.`);
        await sandbox.must([...server.hiddenTab, "sh", "-c", script]);
      },
      [Symbol.asyncDispose]: () => sandbox.dispose(),
    };
  } catch (error) {
    await sandbox.dispose();
    throw error;
  }
}
