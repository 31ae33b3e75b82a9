import type { SessionStatus } from "../../shared/protocol/messages/status.ts";
import type { Listenable } from "../../shared/signal.ts";
import type { Pane } from "../panes/pane.ts";

export interface StatusChange {
  readonly pane: Pane;
  readonly status: SessionStatus;
  /** Absent for a pane's first record. */
  readonly before: SessionStatus | undefined;
}

/** What each pane's agent is doing. */
export interface Status {
  /** An ended pane keeps its last record. */
  of(pane: Pane): SessionStatus;
  /**
   * A prompt was just handed to this pane: its agent counts as working until it takes that up, or clearly does not.
   * A `first` prompt also waits for the agent to start.
   */
  expectTurn(pane: Pane, first?: boolean): void;
  readonly changed: Listenable<StatusChange>;
}
