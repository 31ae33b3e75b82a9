import { dlopen } from "bun:ffi";
import { closeSync, constants, fstatSync, mkdirSync, openSync, statSync } from "node:fs";
import { dirname } from "node:path";
import { JackinError } from "./errors.ts";

// A kernel lock ends with its process, so `kill -9` leaves nothing stale, which lock-file libraries cannot promise.
const LOCK_EXCLUSIVE_NOW = 2 | 4;
let flock: ((fd: number, operation: number) => number) | undefined;

export interface Lock extends Disposable {
  release(): void;
}

/** Takes the lock, or gives nothing if another holder has it, in this process or another. */
export function tryLock(path: string): Lock | undefined {
  flock ??= dlopen(process.platform === "darwin" ? "libSystem.B.dylib" : "libc.so.6", {
    flock: { args: ["i32", "i32"], returns: "i32" },
  }).symbols.flock;
  mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
  let fd: number | undefined = openSync(path, constants.O_RDWR | constants.O_CREAT | constants.O_NOFOLLOW, 0o600);
  const release = (): void => {
    if (fd !== undefined) closeSync(fd);
    fd = undefined;
  };
  // The last holder may have deleted the file, and a lock on a deleted file excludes nobody.
  if (flock(fd, LOCK_EXCLUSIVE_NOW) === 0 && statSync(path, { throwIfNoEntry: false })?.ino === fstatSync(fd).ino) {
    return { release, [Symbol.dispose]: release };
  }
  release();
  return undefined;
}

export interface LockOptions {
  /** Default 5 s. */
  timeoutMs?: number;
  signal?: AbortSignal | undefined;
  /** Called once, if the lock is not free at once. */
  onWait?: () => void;
}

export async function acquireLock(path: string, { timeoutMs = 5000, signal, onWait }: LockOptions = {}): Promise<Lock> {
  const deadline = performance.now() + timeoutMs;
  for (let attempt = 0; ; attempt++) {
    signal?.throwIfAborted();
    const lock = tryLock(path);
    if (lock) return lock;
    if (attempt === 0) onWait?.();
    if (performance.now() > deadline) {
      throw new JackinError("locked", `Another jackin command holds ${path}.`, {
        fix: "Wait for it to finish, then try again.",
      });
    }
    await Bun.sleep(Math.min(2 + attempt * 2, 100));
  }
}

export async function withLock<T>(path: string, work: () => T | Promise<T>, options?: LockOptions): Promise<T> {
  using _lock = await acquireLock(path, options);
  return await work();
}
