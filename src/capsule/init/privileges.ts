import { dlopen } from "bun:ffi";
import { checked } from "../../shared/pty/libc.ts";

const c = dlopen("libc.so.6", {
  prctl: { args: ["i32", "u64", "u64", "u64", "u64"], returns: "i32" },
  capget: { args: ["ptr", "ptr"], returns: "i32" },
  capset: { args: ["ptr", "ptr"], returns: "i32" },
  setgroups: { args: ["u32", "ptr"], returns: "i32" },
  setgid: { args: ["u32"], returns: "i32" },
  setuid: { args: ["u32"], returns: "i32" },
}).symbols;

const PR_SET_DUMPABLE = 4;
const PR_CAPBSET_READ = 23;
const PR_CAPBSET_DROP = 24;
const PR_SET_NO_NEW_PRIVS = 38;
const CAPABILITY_VERSION = 0x20080522;

export interface Operator {
  uid: number;
  gid: number;
  sudo: boolean;
}

/** Root gets its bounding and inheritable sets back at each exec, so those two decide what it keeps. */
function renounceCapabilities(): void {
  for (let capability = 0; ; capability++) {
    const held = c.prctl(PR_CAPBSET_READ, capability, 0, 0, 0);
    if (held < 0) break;
    if (held) checked("prctl", c.prctl(PR_CAPBSET_DROP, capability, 0, 0, 0));
  }
  const header = Uint32Array.of(CAPABILITY_VERSION, 0);
  // Effective, permitted and inheritable, for the low 32 capabilities and then the high ones.
  const sets = new Uint32Array(6);
  checked("capget", c.capget(header, sets));
  sets[2] = 0;
  sets[5] = 0;
  checked("capset", c.capset(header, sets));
}

/** Takes full effect only at the next exec, since capabilities belong to each thread. */
export function dropPrivileges({ uid, gid, sudo }: Operator): void {
  // sudo needs the capabilities back, and package managers need the one that also passes the gate.
  if (!sudo) {
    renounceCapabilities();
    checked("prctl", c.prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0));
  }
  checked("setgroups", c.setgroups(1, Uint32Array.of(gid)));
  checked("setgid", c.setgid(gid));
  checked("setuid", c.setuid(uid));
}

/** Panes run as the same user; this keeps them out of our memory and descriptors. */
export function refuseInspection(): void {
  checked("prctl", c.prctl(PR_SET_DUMPABLE, 0, 0, 0, 0));
}
