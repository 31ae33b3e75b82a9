import { showStatus } from "../../../src/capsule/status/attention.ts";
import { Board } from "../../../src/capsule/status/board.ts";
import { UiRig } from "../../support/ui-rig.ts";

/** The UI rig with status, a shell in view, and panes in memory that open behind it. */
export async function statusRig() {
  const rig = new UiRig();
  const { sessions, ui, clock } = rig;
  sessions.spawned.on((pane) => Object.assign(pane, { pid: -pane.id, foreground: () => undefined }));
  const list = () => sessions.all.filter((pane) => !pane.exit);
  const board = new Board({ spawned: sessions.spawned, list }, ui, clock);
  showStatus(ui, board);
  ui.openTab({ kind: "shell" }, { focus: true });
  await rig.attach({ cols: 100, rows: 32 });
  return {
    rig,
    board,
    open(agent: string) {
      const pane = ui.openTab({ kind: "agent", agent }, { focus: false });
      return {
        pane,
        get status() {
          return board.of(pane);
        },
        report: (fields: string) => pane.print(`\x1b]7501;state=${fields}\x07`),
        hook: (state: string) => board.tracker(pane).report({ state, via: "hook" }, {}),
        /** Replaces the screen, and lets time pass. */
        show(text: string, ms = 999) {
          pane.print(`\x1b[H\x1b[2J${text.replaceAll("\n", "\r\n")}`);
          clock.advance(ms);
        },
      };
    },
  };
}
