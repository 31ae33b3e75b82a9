import { Readable } from "node:stream";
import { isatty } from "node:tty";
import { ENDING_SIGNALS, type EndingSignal } from "../../../shared/attach/options.ts";
import { standardTty, type Tty } from "../../../shared/attach/tty.ts";
import { writeAll } from "../../../shared/cli/output.ts";
import type { Exec } from "../../engine/engine.ts";
import { capsuleCommand } from "../../images/capsule.ts";
import type { Manifest } from "../../instances/manifest.ts";
import type { Host } from "../host.ts";
import { ShellFilter } from "./shell-filter.ts";

// What a program that was cut off may have left on: keyboard protocols, reports, a hidden cursor, colours.
const RESTORE = "\x1b[<u\x1b[>4m\x1b[?1000;1002;1003;1004;1006;2004;2026;1047l\x1b[?7;25h\x1b[m";

async function relay(source: AsyncIterable<Uint8Array>, fd: 1 | 2): Promise<void> {
  const filter = isatty(fd) ? new ShellFilter() : undefined;
  for await (const chunk of source) writeAll(fd, filter ? filter.push(chunk) : chunk);
}

async function finish(exec: Exec): Promise<number> {
  // A shell may end before it has read all its input.
  exec.stdio.on("error", () => undefined);
  Readable.from(Bun.stdin.stream()).pipe(exec.stdio);
  await Promise.all([relay(exec.stdio, 1), relay(exec.stderr, 2)]);
  return exec.exitCode();
}

async function onTerminal(exec: Exec, tty: Tty): Promise<number> {
  const hangup = Promise.withResolvers<number>();
  const resize = (): void => void exec.resize(tty.size().cols, tty.size().rows).catch(() => undefined);
  const handlers = Object.entries(ENDING_SIGNALS).map(([signal, number]): [string, () => void] => [
    signal as EndingSignal,
    () => hangup.resolve(128 + number),
  ]);
  handlers.push(["SIGWINCH", resize]);
  for (const [signal, handler] of handlers) process.on(signal, handler);
  tty.setRaw(true);
  try {
    return await Promise.race([finish(exec), hangup.promise]);
  } finally {
    for (const [signal, handler] of handlers) process.off(signal, handler);
    exec.stdio.destroy();
    tty.write(RESTORE);
    tty.setRaw(false);
  }
}

/** Gives this process's streams to a command in the instance, by default a shell. Resolves to its status. */
export async function runShell({ engine }: Host, { container }: Manifest, command: string[] = []): Promise<number> {
  const tty = standardTty();
  const exec = await engine.exec(container, { command: capsuleCommand("enter", "--", ...command), tty: tty?.size() });
  return tty ? onTerminal(exec, tty) : finish(exec);
}
