import { headline, STATE_MARKS } from "../../shared/agents/status-words.ts";
import type { Cancel } from "../../shared/clock.ts";
import { type SessionStatus, STATES, type State } from "../../shared/protocol/messages/status.ts";
import type { Pane } from "../panes/pane.ts";
import { agentLabel } from "../panes/programs.ts";
import type { Parts } from "../ui/parts.ts";
import type { Ui } from "../ui/ui.ts";
import type { Status } from "./status.ts";

/** A state that passes sooner than this, such as a request that is approved automatically, is no news. */
const NEWS_MS = 250;

const calls = (state: State): boolean => state === "blocked" || state === "done";

/** Blocked first, then done, then unread; within each, the one that has waited longest. */
function waiting({ desk }: Parts, status: Status): Pane[] {
  const rank = ({ state }: SessionStatus): number => (calls(state) ? STATES.indexOf(state) : STATES.length);
  return desk.tabs.list
    .flatMap((tab) => desk.panesOf(tab))
    .map((pane) => ({ pane, record: status.of(pane) }))
    .filter(({ record }) => calls(record.state) || record.unread)
    .sort((a, b) => rank(a.record) - rank(b.record) || a.record.since - b.record.since)
    .map(({ pane }) => pane);
}

function goToNext(ui: Parts, status: Status): void {
  const panes = waiting(ui, status);
  // A blocked pane stays in the queue while it is looked at, so go on from there.
  const next = panes[(panes.indexOf(ui.desk.focused as Pane) + 1) % panes.length];
  if (next && next !== ui.desk.focused) ui.desk.tabs.focus(next.id);
  else ui.toasts.show("No other pane needs you.");
}

/** Draws the operator to the panes that need them: tab glyphs, notifications, and the action that goes there. */
export function showStatus(ui: Ui, status: Status): void {
  ui.tabMarks.push((panes) => {
    const states = panes.map((pane) => status.of(pane).state);
    return STATE_MARKS[STATES.find((state) => states.includes(state)) ?? "unknown"];
  });
  ui.addActions(
    [
      {
        id: "next-waiting",
        title: "Next pane that needs you",
        group: "Tabs",
        keys: ["a"],
        keywords: "attention blocked done unread waiting",
        listed: (parts) => waiting(parts, status).some((pane) => pane !== parts.desk.focused),
        run: (parts) => goToNext(parts, status),
      },
    ],
    "pick-tab",
  );

  ui.desk.nameOf = (pane) => {
    const { agent } = status.of(pane);
    return agent ? agentLabel(agent) : pane.label;
  };
  const pending = new WeakMap<Pane, Cancel>();
  status.changed.on(({ pane, status: { state, agent }, before }) => {
    if (agent !== before?.agent) ui.display.invalidate();
    if (state === before?.state) return;
    ui.display.invalidate();
    pending.get(pane)?.();
    if (!calls(state) || ui.desk.isInSight(pane)) return;
    const changedAt = ui.clock.now();
    const tell = (): void => {
      // The agent's own notification of the same thing may come just before its report.
      if (pane.exit || ui.desk.isInSight(pane) || ui.alerts.notifiedAt(pane) >= changedAt - NEWS_MS) return;
      const wait = ui.alerts.tell(pane, headline(status.of(pane)));
      if (wait > 0) pending.set(pane, ui.clock.after(wait, tell));
    };
    pending.set(pane, ui.clock.after(NEWS_MS, tell));
  });
}
