import { dlopen } from "bun:ffi";
import { chmodSync, chownSync, mkdirSync, rmSync } from "node:fs";
import { dirname } from "node:path";
import { checked, O_NONBLOCK } from "../../shared/pty/libc.ts";
import type { Operator } from "./privileges.ts";

const c = dlopen("libc.so.6", {
  socket: { args: ["i32", "i32", "i32"], returns: "i32" },
  bind: { args: ["i32", "ptr", "u32"], returns: "i32" },
  listen: { args: ["i32", "i32"], returns: "i32" },
  fcntl: { args: ["i32", "i32", "i32"], returns: "i32" },
}).symbols;

const AF_UNIX = 1;
const SOCK_STREAM = 1;
const ADDRESS_BYTES = 110;
const BACKLOG = 128;
const F_SETFD = 2;
const FD_CLOEXEC = 1;

/** A listening socket that only the operator may open, on a descriptor that survives an exec. */
export function bindOperatorSocket(path: string, { uid, gid }: Operator): number {
  mkdirSync(dirname(path), { recursive: true });
  rmSync(path, { force: true });
  const fd = checked("socket", c.socket(AF_UNIX, SOCK_STREAM | O_NONBLOCK, 0));
  const address = Buffer.alloc(ADDRESS_BYTES);
  address.writeUInt16LE(AF_UNIX);
  address.write(path, 2);
  checked(`bind ${path}`, c.bind(fd, address, address.length));
  // Listening comes first, so that a host which sees the socket as its own is never refused.
  checked("listen", c.listen(fd, BACKLOG));
  try {
    chmodSync(path, 0o600);
    chownSync(path, uid, gid);
  } catch {
    // Some shared folders of a virtual machine allow neither. The host then attaches through an exec, as root.
  }
  return fd;
}

export function keepFromChildren(fd: number): void {
  checked("fcntl", c.fcntl(fd, F_SETFD, FD_CLOEXEC));
}
