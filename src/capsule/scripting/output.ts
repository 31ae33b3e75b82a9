import type { Clock } from "../../shared/clock.ts";
import { NextOutput } from "../../shared/protocol/messages/output.ts";
import type { Clients } from "../daemon/clients.ts";
import { findSession } from "../daemon/control.ts";
import type { Pane } from "../panes/pane.ts";
import type { Sessions } from "../panes/sessions.ts";
import { lastTyped, type Place, placeOf } from "./typing.ts";

/** Lets a burst of output become one answer. */
const GATHER_MS = 25;

interface Reading {
  pane: Pane;
  from: Place | undefined;
  unread: boolean;
  wake?: () => void;
}

/** Answers NextOutput, on which `wait --match` rests. The pattern stays on the host, where it can stall no pane. */
export function serveOutput({
  clients,
  sessions,
  clock,
}: {
  clients: Clients;
  sessions: Sessions;
  clock: Clock;
}): void {
  clients.connected.on(({ link, role }) => {
    if (role === "agent") return;
    const readings = new Map<number, Reading>();
    const begin = (id: number): Reading => {
      const pane = findSession(sessions, id);
      const reading: Reading = { pane, from: lastTyped(pane), unread: true };
      const printed = (): void => {
        if (!reading.unread) clock.after(GATHER_MS, () => reading.wake?.());
        reading.unread = true;
      };
      link.closed.on(pane.changed.on(printed));
      link.closed.on(pane.exited.on(() => reading.wake?.()));
      return reading;
    };
    link.handle(NextOutput, async ({ id }) => {
      const reading = readings.getOrInsertComputed(id, begin);
      const { pane, from } = reading;
      if (!reading.unread && !pane.exit) {
        await new Promise<void>((resolve) => {
          reading.wake = resolve;
        });
      }
      reading.unread = false;
      reading.from = placeOf(pane);
      return {
        text: pane.text({ from: from?.epoch === pane.epoch ? from.line : undefined }),
        ended: Boolean(pane.exit),
      };
    });
  });
}
