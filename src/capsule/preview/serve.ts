import type { Clock } from "../../shared/clock.ts";
import { NextPicture } from "../../shared/protocol/messages/preview.ts";
import type { Clients } from "../daemon/clients.ts";
import { findSession } from "../daemon/control.ts";
import type { Pane } from "../panes/pane.ts";
import type { Sessions } from "../panes/sessions.ts";
import { pictureOf } from "./picture.ts";

/** Lets the rest of a redraw arrive, and keeps output that changes nothing from costing more than a frame does. */
const SETTLE_MS = 12;

interface PreviewParts {
  clients: Pick<Clients, "connected">;
  sessions: Sessions;
  clock: Clock;
}

/** Shows panes to the operator's console. It only reads, so the attached client and the panes notice nothing. */
export function servePreviews({ clients, sessions, clock }: PreviewParts): void {
  clients.connected.on(({ link, role }) => {
    if (role === "agent") return;
    let latest = 0;
    let wake: (() => void) | undefined;
    const changeOf = async (pane: Pane): Promise<void> => {
      const { promise, resolve } = Promise.withResolvers<void>();
      wake = resolve;
      const cancels = [pane.changed.on(resolve), pane.exited.on(() => resolve()), link.closed.on(() => resolve())];
      await promise;
      for (const cancel of cancels) cancel();
      await new Promise<void>((settled) => clock.after(SETTLE_MS, settled));
    };
    link.handle(NextPicture, async ({ id, after }) => {
      const own = ++latest;
      wake?.();
      const pane = findSession(sessions, id);
      while (own === latest && link.isOpen && !pane.exit) {
        const picture = pictureOf(pane);
        const digest = Bun.hash.crc32(JSON.stringify(picture));
        if (digest !== after) return { digest, picture };
        await changeOf(pane);
      }
      return null;
    });
  });
}
