import { Attach } from "../../shared/protocol/messages/attach.ts";
import type { Sessions } from "../panes/sessions.ts";
import type { Ui } from "../ui/ui.ts";
import type { Clients } from "./clients.ts";
import { findSession } from "./control.ts";
import type { OpenTab } from "./open-tab.ts";

interface ScreenParts {
  clients: Clients;
  sessions: Sessions;
  ui: Ui;
  openTab: OpenTab;
}

/** Joins the active client to the user interface, and takes the calls that ask to become it. */
export function serveScreen({ clients, sessions, ui, openTab }: ScreenParts): void {
  clients.attached.on((client) => ui.attach(client));
  clients.detached.on(() => ui.detach());
  clients.resized.on(({ size }) => ui.resize(size));
  clients.redraw.on(() => ui.redraw());
  clients.input.on((event) => ui.input(event));
  clients.appearanceChanged.on((appearance) => {
    const { foreground, background, palette, cellPixels, keyReleases } = appearance;
    sessions.setPalette({ foreground, background, ansi: palette, cell: cellPixels, keyReleases });
    ui.setAppearance(appearance);
  });
  ui.detachRequested.on(() => void clients.dismiss());

  clients.connected.on(({ link, role }) => {
    if (role !== "attach") return;
    const stop = link.handle(Attach, (request) => {
      // Checked first, so that a mistyped ID displaces nobody.
      if (request.focus !== undefined) ui.tabs.focus(findSession(sessions, request.focus).id);
      stop();
      clients.attach(link, request);
      const cancel = clients.settled.on(() => {
        cancel();
        try {
          if (request.open) openTab(request.open, true);
        } catch (error) {
          ui.reportSpawnFailure(error);
        }
      });
      return {};
    });
  });
}
