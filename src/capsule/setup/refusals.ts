import { AGENTS, type AgentName, isAgentName } from "../../shared/agents/registry.ts";
import type { Cancel, Clock } from "../../shared/clock.ts";
import type { Pane } from "../panes/pane.ts";
import type { Sessions } from "../panes/sessions.ts";
import type { Ui } from "../ui/ui.ts";
import { readCredential } from "./agent.ts";
import { ProjectLogin } from "./logins.ts";
import type { Places } from "./plan.ts";

const LOOK_EVERY_MS = 1000;
const SHOWN_MS = 60_000;

function explanation(agent: AgentName, places: Places): string {
  const { title, hostSignIn } = AGENTS[agent];
  const inside = `Sign in again in this tab${hostSignIn ? `, or run \`jackin login ${agent}\` on the host for all new instances` : ""}.`;
  const renewal = new ProjectLogin(agent, places).isHeld() ? undefined : readCredential(agent, places).renewal;
  return `${title}'s credential has expired or was refused. ${renewal ?? inside}`;
}

/** An agent's own advice assumes that it runs on the host, so the fix that works here is shown over its pane. */
export function explainRefusals(ui: Ui, sessions: Pick<Sessions, "spawned">, places: Places, clock: Clock): void {
  const follow = (pane: Pane, agent: AgentName): void => {
    let due = false;
    let hide: Cancel | undefined;
    const look = (): void => {
      due = false;
      if (!pane.exit && AGENTS[agent].refused.test(pane.text())) {
        hide ??= ui.toasts.show(explanation(agent, places), { tone: "danger", ms: SHOWN_MS });
      } else {
        hide?.();
        hide = undefined;
      }
    };
    pane.changed.on(() => {
      if (!due) clock.after(LOOK_EVERY_MS, look);
      due = true;
    });
  };
  sessions.spawned.on((pane) => {
    if (pane.agent && isAgentName(pane.agent)) follow(pane, pane.agent);
  });
}
