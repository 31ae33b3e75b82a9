import { dlopen } from "bun:ffi";
import { reap } from "../../shared/pty/children.ts";

const c = dlopen("libc.so.6", {
  waitid: { args: ["i32", "i32", "ptr", "i32"], returns: "i32" },
  getsid: { args: ["i32"], returns: "i32" },
}).symbols;

const P_ALL = 0;
const EXITED_BUT_LEAVE_IT = 0x1 | 0x4 | 0x1000000;
const SI_PID = 4;
/** With the turn of the event loop after it, more than Bun needs to collect a child of its own. */
const CLAIM_MS = 10;

const info = new Int32Array(32);

function firstZombie(): number {
  info[SI_PID] = 0;
  c.waitid(P_ALL, 0, info, EXITED_BUT_LEAVE_IT);
  return info[SI_PID];
}

/** Bun's children are in our session, or lead their own. */
function mayBeBuns(pid: number): boolean {
  const session = c.getsid(pid);
  return session === pid || session === c.getsid(0);
}

/** Collects the orphans that PID 1 inherits, without taking an exit status that Bun or a pane waits for. */
export function reapOrphans(): void {
  let waiting = false;
  const sweep = (unclaimed?: number): void => {
    for (let pid = firstZombie(); pid !== 0 && !waiting; pid = firstZombie()) {
      if (pid === unclaimed || !mayBeBuns(pid)) {
        reap(pid);
        continue;
      }
      waiting = true;
      const again = (): void => {
        waiting = false;
        sweep(pid);
      };
      setTimeout(() => setImmediate(() => setImmediate(again)), CLAIM_MS);
    }
  };
  process.on("SIGCHLD", () => sweep());
  sweep();
}
