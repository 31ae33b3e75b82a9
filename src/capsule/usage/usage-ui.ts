import type { AgentName } from "../../shared/agents/registry.ts";
import type { Cancel } from "../../shared/clock.ts";
import type { Hint } from "../../shared/compositor/widgets/hints.ts";
import { Info, type InfoOptions, type InfoRow } from "../../shared/compositor/widgets/info.ts";
import { type Outcome, pressed } from "../../shared/compositor/widgets/widget.ts";
import type { KeyEvent } from "../../shared/input/events.ts";
import { accountRows, quotaSummary, tokenRows } from "../../shared/usage/describe.ts";
import type { Ui } from "../ui/ui.ts";
import type { Ledger } from "./ledger.ts";
import { QUOTA_TICK_MS, type Quotas } from "./quotas.ts";

export interface UsageParts {
  ui: Ui;
  ledger: Ledger;
  quotas: Quotas;
  /** The focused pane's agent, while a terminal is attached. */
  watched(): AgentName | undefined;
  /** The agents whose accounts are worth listing. */
  agents(): AgentName[];
}

class UsageDialog extends Info {
  constructor(
    options: InfoOptions,
    private readonly refresh: () => void,
  ) {
    super(options);
  }

  override hints(): Hint[] {
    return [["r", "refresh"], ...super.hints()];
  }

  override key(event: KeyEvent): Outcome {
    if (!pressed(event, "r")) return super.key(event);
    this.refresh();
    return undefined;
  }
}

function openDialog({ ui, ledger, quotas, watched, agents }: UsageParts): void {
  const focused = watched();
  const listed = [...new Set([...(focused ? [focused] : []), ...agents()])];
  const rows = (): InfoRow[] => [
    ...listed.flatMap((agent) => [
      ...accountRows(quotas.account(agent), ui.clock.wall(), quotas.isRefreshing(agent)),
      { value: "" },
    ]),
    ...tokenRows(ledger),
  ];
  const refresh = (forced: readonly (AgentName | undefined)[]): void => {
    void ledger.read();
    for (const agent of listed) void quotas.refresh(agent, forced.includes(agent));
  };
  ui.dialogs.push(new UsageDialog({ title: "Usage", rows }, () => refresh(listed)));
  refresh([focused]);
}

/** Adds the Usage dialog and the focused agent's quota in the context bar. Call the result when `watched` may differ. */
export function showUsage(parts: UsageParts): () => void {
  const { ui, ledger, quotas, watched } = parts;
  const click = (): void => openDialog(parts);
  ui.addActions([
    { id: "usage", title: "Usage", group: "Instance", keys: ["u"], keywords: "quota tokens limits", run: click },
  ]);

  let agent: AgentName | undefined;
  let cancelTick: Cancel | undefined;
  const draw = (): void => {
    const summary = agent && quotaSummary(quotas.account(agent), ui.clock.wall());
    const segment = summary && ({ side: "right", ...summary, click } as const);
    if (ui.dialogs.top instanceof UsageDialog || !Bun.deepEquals(segment, ui.segments.get("usage"))) {
      ui.setSegment("usage", segment);
    }
  };
  const tick = (): void => {
    cancelTick?.();
    if (agent) {
      void quotas.refresh(agent);
      cancelTick = ui.clock.after(QUOTA_TICK_MS, tick);
    }
    draw();
  };
  quotas.changed.on(draw);
  ledger.changed.on(draw);
  return () => {
    if (agent === watched()) return;
    agent = watched();
    tick();
  };
}
