import type { Cancel, Clock } from "../clock.ts";
import { type ChildExit, watchChild } from "./children.ts";
import { Device, type Program } from "./device.ts";
import { InputQueue } from "./input-queue.ts";
import { EBADF, EIO, errno, libc } from "./libc.ts";
import type { Channel, Reader, Sink } from "./reader.ts";

/** How long a program has to end after a hang-up. */
const GRACE_MS = 2000;

export interface PtyOptions extends Program {
  cols: number;
  rows: number;
  reader: Reader;
  clock: Clock;
  output: Sink["output"];
  /** Called once, after the last output. */
  exited(exit: ChildExit): void;
}

/** A program on a PTY. It is over when the program has exited and its output is delivered. */
export class Pty {
  readonly pid: number;
  readonly input: InputQueue;
  readonly #options: PtyOptions;
  readonly #channel: Channel;
  #device: Device | undefined;
  #exit: ChildExit | undefined;
  #cancelKill: Cancel | undefined;

  constructor(options: PtyOptions) {
    this.#options = options;
    const device = new Device();
    this.#device = device;
    try {
      device.resize(options.cols, options.rows);
      this.pid = device.spawn(options);
    } catch (error) {
      device.close();
      throw error;
    }
    this.input = new InputQueue({
      write(bytes) {
        const taken = libc.write(device.master, bytes, bytes.length);
        if (taken >= 0) return taken;
        return errno() === EIO || errno() === EBADF ? "failed" : 0;
      },
      awaitRoom: () => this.#channel.awaitRoom(),
    });
    this.#channel = options.reader.add(device.master, {
      output: options.output,
      writable: () => this.input.flush(),
      ended: () => this.#ended(),
    });
    watchChild(this.pid, (exit) => {
      this.#exit = exit;
      this.#cancelKill?.();
      if (this.#device) this.#channel.drain();
      else options.exited(exit);
    });
  }

  /** Gone once the output has ended. */
  get device(): Pick<Device, "resize" | "foregroundGroup" | "inLineMode"> | undefined {
    return this.#device;
  }

  /** Input from the operator, whose echo goes before floods in other panes. */
  type(input: Uint8Array | string): boolean {
    this.#channel.favour();
    return this.input.write(input);
  }

  /** Hangs up as a closed terminal window does, and kills what ignores that. */
  kill(): void {
    if (this.#exit || this.#cancelKill) return;
    this.#signal("SIGHUP");
    this.#signal("SIGCONT");
    this.#cancelKill = this.#options.clock.after(GRACE_MS, () => {
      this.#signal("SIGKILL");
      // Closing the terminal is the one thing that reaches a program of another user.
      this.#channel.drain();
    });
  }

  #signal(signal: NodeJS.Signals): void {
    for (const group of new Set([this.#device?.foregroundGroup() ?? this.pid, this.pid])) {
      try {
        process.kill(-group, signal);
      } catch {
        // The group is gone, or it is another user's.
      }
    }
  }

  #ended(): void {
    this.input.close();
    this.#device?.close();
    this.#device = undefined;
    if (this.#exit) this.#options.exited(this.#exit);
    else this.kill();
  }
}
