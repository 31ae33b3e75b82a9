import type { ReportedState } from "../../shared/protocol/messages/status.ts";
import type { Report } from "./arbiter.ts";

const MOST_TASKS = 64;

export interface Incoming extends Omit<Report, "state"> {
  readonly state: ReportedState;
  /** A path such as `review/tests`, if it is about one of the program's tasks and not the program. */
  readonly task?: string | undefined;
}

/** What the program in a pane has said of itself. Reports mark changes, so they stand until the next one. */
export class Reports {
  /** The foreground job that made them. */
  owner: number | undefined;
  #main: Report | undefined;
  readonly #blockedTasks = new Map<string, Report>();

  add({ state, task, ...rest }: Incoming, owner: number | undefined): void {
    if (owner !== this.owner || (state === "clear" && !task)) this.clear();
    this.owner = owner;
    if (!task) {
      // A hook arrives late, and knows less than the program's own word.
      const outranked = rest.via === "hook" && this.#main?.via === "terminal";
      if (state !== "clear" && !outranked) this.#main = { state, ...rest };
    } else if (state === "blocked") {
      if (this.#blockedTasks.size < MOST_TASKS) this.#blockedTasks.set(task, { state, ...rest });
    } else {
      for (const id of this.#blockedTasks.keys()) {
        if (id === task || (state === "clear" && id.startsWith(`${task}/`))) this.#blockedTasks.delete(id);
      }
    }
  }

  clear(): void {
    this.#main = undefined;
    this.#blockedTasks.clear();
  }

  /** A task's end is not the program's, but a task that waits needs the operator. */
  get standing(): Report | undefined {
    return this.#main?.state === "blocked" ? this.#main : (this.#blockedTasks.values().next().value ?? this.#main);
  }
}
