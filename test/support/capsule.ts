import { existsSync } from "node:fs";
import { CAPSULE, Sandbox } from "./sandbox.ts";
import type { TerminalOptions } from "./terminal.ts";
import { until } from "./wait.ts";

export const BASH = ["bash", "--norc", "--noprofile"];

/** The compiled daemon outside a container, in a sandbox of its own. `command` is its first tab. */
export async function startCapsule(command: string[] = BASH, env: Record<string, string> = {}) {
  const sandbox = new Sandbox({ env: { PS1: "ready$ ", ...env } });
  const folder = `${sandbox.root}/run`;
  sandbox.env.JACKIN_RUN_DIR = folder;
  const daemon = sandbox.spawn([CAPSULE, "daemon", ...(command.length > 0 ? ["--", ...command] : [])]);
  // A daemon that is asked to end takes its panes along.
  sandbox.defer(() => {
    daemon.kill("SIGTERM");
    return daemon.exited;
  });
  await until(() => existsSync(`${folder}/jackin.sock`) || daemon.exitCode !== null, "the daemon's socket");
  const run = (...args: string[]) => sandbox.must([CAPSULE, ...args]);
  return {
    sandbox,
    daemon,
    folder,
    run,
    attach: (options?: TerminalOptions, args = ["attach"]) => sandbox.terminal([CAPSULE, ...args], options),
    /** Starts a script in a tab that does not take focus, and gives its ID. */
    open: async (script: string): Promise<number> =>
      JSON.parse(await run("session", "new", "--", "bash", "-c", script)).id,
    /** Resolves to a session's text once it holds `wanted`. */
    async read(id: number, wanted: string): Promise<string> {
      let text = "";
      const holds = async () => {
        text = await run("session", "read", String(id));
        return text.includes(wanted);
      };
      await until(holds, () => `"${wanted}" in session ${id}:\n${text}`);
      return text;
    },
    [Symbol.asyncDispose]: () => sandbox.dispose(),
  };
}
