import type { Clock } from "../../shared/clock.ts";
import type { SessionStatus } from "../../shared/protocol/messages/status.ts";
import { Signal } from "../../shared/signal.ts";
import type { Pane } from "../panes/pane.ts";
import type { Sessions } from "../panes/sessions.ts";
import type { Parts } from "../ui/parts.ts";
import type { Status, StatusChange } from "./status.ts";
import { Tracker } from "./tracker.ts";

interface Entry {
  readonly tracker: Tracker;
  status?: SessionStatus;
  /** How many turns had ended when the operator last saw the pane. */
  seenTurns: number;
}

/** Every pane's record: the arbiter's verdict, joined with what the operator has seen. */
export class Board implements Status {
  readonly changed = new Signal<StatusChange>();
  readonly #entries = new WeakMap<Pane, Entry>();

  constructor(
    sessions: Pick<Sessions, "spawned" | "list">,
    private readonly ui: Pick<Parts, "desk" | "alerts">,
    private readonly clock: Clock,
  ) {
    sessions.spawned.on((pane) => this.#publish(pane));
    ui.desk.changed.on(() => {
      for (const pane of sessions.list()) this.#publish(pane);
    });
    ui.alerts.marked.on((pane) => this.#publish(pane));
  }

  of(pane: Pane): SessionStatus {
    return this.#entry(pane).status ?? this.#publish(pane);
  }

  expectTurn(pane: Pane, first = false): void {
    this.tracker(pane).expectTurn(first ? "first" : "sent");
  }

  tracker(pane: Pane): Tracker {
    return this.#entry(pane).tracker;
  }

  #entry(pane: Pane): Entry {
    return this.#entries.getOrInsertComputed(pane, () => ({
      tracker: new Tracker(pane, this.clock, () => this.#publish(pane)),
      seenTurns: 0,
    }));
  }

  #publish(pane: Pane): SessionStatus {
    const entry = this.#entry(pane);
    const { tracker, status: before } = entry;
    const { activity, turns, outcome, message } = tracker.verdict;
    if (this.ui.desk.isInSight(pane) || outcome === null || outcome === "interrupted") entry.seenTurns = turns;
    const state = entry.seenTurns < turns ? "done" : activity;
    const status: SessionStatus = {
      id: pane.id,
      label: pane.label,
      agent: tracker.agent ?? null,
      state,
      since: before?.state === state ? before.since : this.clock.wall(),
      revision: before?.revision ?? 0,
      turns,
      outcome,
      message,
      unread: this.ui.alerts.isUnread(pane),
      conversation: tracker.conversation,
    };
    if (before && Bun.deepEquals(before, status)) return before;
    status.revision++;
    entry.status = status;
    this.changed.emit({ pane, status, before });
    return status;
  }
}
