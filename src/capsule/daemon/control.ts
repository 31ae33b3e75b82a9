import type { Clock } from "../../shared/clock.ts";
import { JackinError } from "../../shared/errors.ts";
import {
  KillSession,
  ListAgents,
  ListSessions,
  NewSession,
  ReadSession,
  SendText,
  type SessionInfo,
  Snapshot,
} from "../../shared/protocol/messages/sessions.ts";
import { panesOf } from "../layout/tree.ts";
import type { Pane } from "../panes/pane.ts";
import type { Sessions } from "../panes/sessions.ts";
import { typeInto } from "../scripting/typing.ts";
import type { Status } from "../status/status.ts";
import type { Ui } from "../ui/ui.ts";
import { type Clients, mayControl } from "./clients.ts";
import { recordCodenames } from "./codenames.ts";
import type { OpenTab } from "./open-tab.ts";

interface ControlParts {
  clients: Clients;
  sessions: Sessions;
  ui: Pick<Ui, "tabs" | "label" | "focused">;
  status: Status;
  openTab: OpenTab;
  clock: Clock;
}

export function findSession(sessions: Sessions, id: number | undefined): Pane {
  const pane = id === undefined ? undefined : sessions.get(id);
  if (pane) return pane;
  const live = sessions.list().map((other) => other.id);
  throw new JackinError("no-session", id === undefined ? "No session is running." : `There is no session ${id}.`, {
    fix: live.length > 0 ? `Use one of: ${live.join(", ")}.` : undefined,
  });
}

/** Answers the calls about sessions, for the roles that may make each. */
export function serveSessions({ clients, sessions, ui, status, openTab, clock }: ControlParts): void {
  const codenames = recordCodenames(sessions, clock);
  const target = (id: number | undefined): Pane => findSession(sessions, id ?? ui.focused?.id);
  const describe = (pane: Pane): SessionInfo => {
    const { id, label, agent, state } = status.of(pane);
    return { id, label, agent, state, active: id === ui.focused?.id };
  };

  clients.connected.on((connection) => {
    const { link } = connection;
    link.handle(ListSessions, () => ({ sessions: sessions.list().map(describe), attached: Boolean(clients.active) }));
    link.handle(ListAgents, () => ({ records: codenames() }));
    link.handle(Snapshot, () => ({
      activeTab: ui.tabs.active ? ui.tabs.state.active : null,
      tabs: ui.tabs.list.map((tab) => ({
        label: ui.label(tab),
        codename: tab.codename,
        focusedPane: tab.focus,
        panes: panesOf(tab.root).map((id) => describe(findSession(sessions, id))),
      })),
    }));
    if (connection.role === "agent") return;
    link.handle(ReadSession, ({ id, history }) => ({ text: target(id).text({ history }) }));
    if (!mayControl(connection)) return;
    link.handle(NewSession, ({ focus, ...request }) => ({ id: openTab(request, focus).id }));
    link.handle(KillSession, ({ id }) => {
      target(id).kill();
      return {};
    });
    link.handle(SendText, async ({ id, ...input }) => {
      const pane = target(id);
      await typeInto(pane, input, { status, clock });
      return { id: pane.id };
    });
  });
}
