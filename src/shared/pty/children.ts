import { dlopen } from "bun:ffi";
import { constants } from "node:os";

export interface ChildExit {
  /** As a shell reports it: 128 + the number of a fatal signal. */
  code: number;
  signal: string | undefined;
}

const WNOHANG = 1;
const { waitpid } = dlopen("libc.so.6", { waitpid: { args: ["i32", "ptr", "i32"], returns: "i32" } }).symbols;
const watched = new Map<number, (exit: ChildExit) => void>();
const status = new Int32Array(1);
let listening = false;

function exitOf(word: number): ChildExit {
  const signal = word & 0x7f;
  if (signal === 0) return { code: (word >> 8) & 0xff, signal: undefined };
  const name = Object.entries(constants.signals).find(([, number]) => number === signal)?.[0];
  return { code: 128 + signal, signal: name ?? `signal ${signal}` };
}

/** Collects a child that has ended, and gives its status to its watcher if it has one. */
export function reap(pid: number): void {
  if (waitpid(pid, status, WNOHANG) !== pid) return;
  const watcher = watched.get(pid);
  watched.delete(pid);
  watcher?.(exitOf(status[0] as number));
}

function reapWatched(): void {
  for (const pid of [...watched.keys()]) reap(pid);
}

/** For children that Bun did not start, and so does not wait for. */
export function watchChild(pid: number, watcher: (exit: ChildExit) => void): void {
  watched.set(pid, watcher);
  if (listening) return;
  listening = true;
  process.on("SIGCHLD", reapWatched);
  // This first child may have ended before the handler was in place.
  setImmediate(reapWatched);
}
