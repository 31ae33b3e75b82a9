import { statSync } from "node:fs";
import { JackinError } from "../../shared/errors.ts";
import type { Program } from "../../shared/pty/device.ts";
import { VERSION } from "../../shared/version.ts";

export type Variables = Record<string, string | undefined>;

/** These describe another terminal, or a session of another daemon. */
const FOREIGN =
  /^(?:TMUX|TMUX_PANE|STY|ZELLIJ.*|COLUMNS|LINES|JACKIN_(?:AGENT|AGENT_RUNTIME|AUTH_MODE|STATUS_SOURCE))$/;

/** The environment of a pane: the daemon's, then what is true of our terminal, then `added`. */
export function paneEnvironment(inherited: Variables, added: Variables = {}): Record<string, string> {
  const all: Variables = {
    ...Object.fromEntries(Object.entries(inherited).filter(([name]) => !FOREIGN.test(name))),
    TERM: "xterm-256color",
    COLORTERM: "truecolor",
    TERM_PROGRAM: "jackin",
    TERM_PROGRAM_VERSION: VERSION,
    ...added,
  };
  return Object.fromEntries(Object.entries(all).filter((entry): entry is [string, string] => entry[1] !== undefined));
}

function locate(name: string, env: Variables, cwd: string): string | null {
  return Bun.which(name, { PATH: env.PATH ?? "/usr/local/bin:/usr/bin:/bin", cwd });
}

/** `$SHELL`, else the best shell that the image has. */
export function shellCommand(env: Variables): string[] {
  return [[env.SHELL, "zsh", "bash"].find((name) => name && locate(name, env, "/")) ?? "/bin/sh"];
}

export function findProgram(argv: readonly string[], env: Record<string, string>, cwd: string): Program {
  const [name = ""] = argv;
  if (!statSync(cwd, { throwIfNoEntry: false })?.isDirectory()) {
    throw new JackinError("spawn-failed", `Cannot start ${name}: the folder ${cwd} does not exist.`);
  }
  const file = locate(name, env, cwd);
  if (!file) {
    throw new JackinError("spawn-failed", `Cannot start ${name}: there is no such program, or it is not executable.`, {
      fix: "Check its name, or install it.",
    });
  }
  return { file, argv, env: { ...env, PWD: cwd }, cwd };
}

/** Shorter than the agent's title, for a tab. */
export function agentLabel(agent: string): string {
  return agent === "opencode" ? "OpenCode" : agent.charAt(0).toUpperCase() + agent.slice(1);
}
