import { dirname } from "node:path";
import { AGENT_NAMES, AGENTS } from "../../shared/agents/registry.ts";
import type { Clock } from "../../shared/clock.ts";
import type { LaunchConfig } from "../../shared/container/launch-config.ts";
import { JackinError, toJackinError } from "../../shared/errors.ts";
import { serveGit } from "../git/serve.ts";
import { serveNetwork } from "../network/serve.ts";
import { createSessions } from "../panes/supervisor.ts";
import { servePorts } from "../ports/serve.ts";
import { servePreviews } from "../preview/serve.ts";
import { keepLayout } from "../restore/keep.ts";
import { readSaved, restoreLayout } from "../restore/restore.ts";
import { savedPath } from "../restore/saved.ts";
import { serveOutput } from "../scripting/output.ts";
import { publishStatus } from "../scripting/publish.ts";
import { typeFirstPrompt } from "../scripting/typing.ts";
import { isAgentCached } from "../setup/agent-command.ts";
import { PLACES } from "../setup/plan.ts";
import { explainRefusals } from "../setup/refusals.ts";
import { serveStatus } from "../status/serve.ts";
import { serveHostActions } from "../transfers/serve.ts";
import { Ui } from "../ui/ui.ts";
import { serveUsage } from "../usage/serve.ts";
import { mayExit } from "../work/gate.ts";
import { Clients } from "./clients.ts";
import { serveSessions } from "./control.ts";
import { type Ending, Lifecycle } from "./lifecycle.ts";
import { type OpenTab, spawnRequest } from "./open-tab.ts";
import type { Places } from "./places.ts";
import { serveScreen } from "./screen.ts";

interface StartOptions {
  config: LaunchConfig;
  places: Places;
  clock: Clock;
  onEnding(ending: Ending): void;
}

/** Builds the subsystems, and gives each only what it needs. A new feature is one line here. */
export function startSubsystems({ config, places, clock, onEnding }: StartOptions): {
  clients: Clients;
  lifecycle: Lifecycle;
} {
  const clients = new Clients(clock);
  const sessions = createSessions({ ...config, statusSocket: places.agentSocket, clock });
  const allowed = AGENT_NAMES.filter((name) => config.agents.length === 0 || config.agents.includes(name));
  const ui = new Ui({
    sessions,
    clock,
    instance: { ...config, id: config.instanceId },
    agents: () => allowed.map((name) => ({ name, label: AGENTS[name].title, cached: isAgentCached(name) })),
  });
  const status = serveStatus({ clients, sessions, ui, clock });
  serveUsage({ clients, sessions, status, ui, clock, state: places.state });
  serveOutput({ clients, sessions, clock });
  // Outside a container the command line says what runs.
  const saved = process.env.JACKIN_RUN_DIR ? undefined : readSaved(savedPath(places.state));
  const keeper = keepLayout({ sessions, ui, status, clock, path: savedPath(places.state) });
  const openTab: OpenTab = (request, focus) => {
    if (lifecycle.isEnding) throw new JackinError("ending", "The capsule is ending, and starts no more sessions.");
    const pane = ui.openTab(spawnRequest(request), { focus });
    if (request.program.kind !== "agent") return pane;
    const { prompt, resume } = request.program;
    keeper.seed(pane, { conversation: resume });
    if (prompt) status.expectTurn(pane, true);
    typeFirstPrompt(pane, prompt, { status, clock });
    return pane;
  };
  serveScreen({ clients, sessions, ui, openTab });
  serveSessions({ clients, sessions, ui, status, openTab, clock });
  serveNetwork(ui);
  explainRefusals(ui, sessions, PLACES, clock);
  servePorts({ clients, ui, clock, config });
  servePreviews({ clients, sessions, clock });
  const git = serveGit({ clients, sessions, ui, clock, workdir: config.workdir });
  publishStatus({ sessions, status, git, clock, folder: places.state });
  const discardImages = serveHostActions({
    ui,
    clients,
    runFolder: dirname(places.agentSocket),
    mounts: config.mounts,
  });

  let firstTabDue = true;
  const lifecycle = new Lifecycle({
    clients,
    sessions,
    onEnding(ending) {
      keeper.end(ending);
      discardImages();
      onEnding(ending);
    },
    // Nobody can close a dialog while no terminal is attached.
    isHeld: () => firstTabDue || Boolean(ui.dialogs.top && clients.active),
    mayExit: () => mayExit({ ui, sessions, clients, policy: config.dirtyExit }),
  });
  ui.dialogs.changed.on(() => lifecycle.reconsider());
  ui.exitRequested.on(() => lifecycle.exit());

  const openFirstTab = (): void => {
    if (!firstTabDue) return;
    firstTabDue = false;
    try {
      if (!saved || !restoreLayout(saved, { sessions, ui, status, keeper }))
        openTab({ program: config.firstTab }, true);
    } catch (error) {
      if (sessions.list().length > 0) ui.reportSpawnFailure(error);
      else lifecycle.failedToStart(toJackinError(error));
    }
  };
  const size = saved?.size ?? config.size;
  if (size) ui.resize(size);
  if (config.start === "now") openFirstTab();
  else clients.settled.on(openFirstTab);
  return { clients, lifecycle };
}
