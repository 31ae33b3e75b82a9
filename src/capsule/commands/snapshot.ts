import { defineCommand } from "../../shared/cli/command.ts";
import { printJson } from "../../shared/cli/output.ts";
import { Snapshot } from "../../shared/protocol/messages/sessions.ts";
import { ask } from "../daemon/dial.ts";

export default defineCommand({
  flags: { format: { choices: ["json"], help: "Output format (always json)" } },
  examples: ["jackin-capsule snapshot"],
  async run() {
    const { activeTab, tabs } = await ask("anyone", Snapshot, {});
    printJson({
      active_tab: activeTab,
      tabs: tabs.map(({ label, codename, focusedPane, panes }) => ({
        label,
        codename,
        focused_pane: focusedPane,
        panes: panes.map(({ id, label, agent, state }) => ({ session_id: id, label, agent, state })),
      })),
    });
  },
});
