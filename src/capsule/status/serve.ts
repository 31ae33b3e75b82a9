import type { Clock } from "../../shared/clock.ts";
import type { Link } from "../../shared/protocol/link.ts";
import {
  ExplainStatus,
  ReadStatus,
  ReportEvent,
  SessionEnded,
  StatusChanged,
} from "../../shared/protocol/messages/status.ts";
import type { Clients } from "../daemon/clients.ts";
import { findSession } from "../daemon/control.ts";
import type { Pane } from "../panes/pane.ts";
import type { Sessions } from "../panes/sessions.ts";
import type { Ui } from "../ui/ui.ts";
import { showStatus } from "./attention.ts";
import { Board } from "./board.ts";
import { stateOfEvent } from "./events.ts";
import type { Status } from "./status.ts";

interface StatusOptions {
  clients: Pick<Clients, "connected">;
  sessions: Sessions;
  ui: Ui;
  clock: Clock;
}

/** A watcher that falls behind gets each pane's latest record, and no backlog. */
function push(link: Link, status: Status, sessions: Sessions): void {
  const owed = new Set<Pane>();
  const flush = (): void => {
    for (const pane of owed) link.emit(StatusChanged, status.of(pane));
    owed.clear();
  };
  const cancels = [
    link.drained.on(flush),
    status.changed.on(({ pane }) => {
      owed.add(pane);
      if (!link.behind) flush();
    }),
    sessions.exited.on(({ id, exit }) => {
      flush();
      link.emit(SessionEnded, { id, code: exit?.code ?? 0 });
    }),
  ];
  link.closed.on(() => {
    for (const cancel of cancels) cancel();
  });
}

/** Starts following every pane's state, shows it, and answers the calls about it. */
export function serveStatus({ clients, sessions, ui, clock }: StatusOptions): Status {
  const board = new Board(sessions, ui, clock);
  showStatus(ui, board);
  clients.connected.on(({ link, role }) => {
    let watching = false;
    link.handle(ReadStatus, ({ watch }) => {
      if (watch && !watching) push(link, board, sessions);
      watching ||= watch;
      return { sessions: sessions.list().map((pane) => board.of(pane)) };
    });
    link.handle(ExplainStatus, ({ id }) => {
      const pane = findSession(sessions, id);
      const evidence = board.tracker(pane).explain();
      // No pane may read another's text.
      return { ...evidence, ...(role === "agent" && { title: "", rows: [] }), status: board.of(pane) };
    });
    if (role === "observer") return;
    // A hook may outlive its pane, and must not fail for that.
    link.handle(ReportEvent, ({ id, event, message, conversation, sender }) => {
      const state = stateOfEvent(event);
      const pane = sessions.get(id);
      if (pane) board.tracker(pane).report({ state, message, via: "hook" }, { sender, conversation });
      return {};
    });
  });
  return board;
}
