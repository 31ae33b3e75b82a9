import { warn } from "../cli/output.ts";
import { systemClock } from "../clock.ts";
import { JackinError } from "../errors.ts";
import type { Link } from "../protocol/link.ts";
import { AttachLoop } from "./loop.ts";
import { type AttachOptions, type AttachOutcome, ENDING_SIGNALS, type EndingSignal } from "./options.ts";
import { type Env, resolveKeys } from "./settings.ts";
import { standardTty } from "./tty.ts";

/**
 * Gives this process's terminal to the daemon at the other end of `link`, until either lets go. However it ends,
 * the terminal is restored and the link closed. It handles the ending signals meanwhile, and never exits the process.
 */
export async function attach(link: Link, options: AttachOptions): Promise<AttachOutcome> {
  const tty = standardTty();
  if (!tty) {
    void link.close();
    throw new JackinError("no-terminal", "Attaching needs a terminal on both stdin and stdout.", {
      fix: "Run it in a terminal, without a pipe or redirection.",
    });
  }
  const env: Env = { JACKIN_ESCAPE_TIME: options.escapeTime, ...process.env };
  const loop = new AttachLoop(link, resolveKeys(env, options, warn), tty, env, systemClock);
  const handlers = Object.entries({
    SIGWINCH: () => loop.resized(),
    SIGTSTP: () => void loop.suspend(async () => process.kill(process.pid, "SIGSTOP")),
    uncaughtException: (error: unknown) => loop.fail(error),
    unhandledRejection: (error: unknown) => loop.fail(error),
    exit: () => loop.restore(),
  });
  for (const signal of Object.keys(ENDING_SIGNALS) as EndingSignal[]) {
    handlers.push([signal, () => loop.end({ reason: "hangup", signal })]);
  }
  for (const [event, handler] of handlers) process.on(event, handler);
  try {
    const where = env.SSH_CONNECTION ? " over SSH" : "";
    return await loop.run({ ...options, name: `${options.name} (process ${process.pid}${where})` });
  } finally {
    for (const [event, handler] of handlers) process.off(event, handler);
  }
}
