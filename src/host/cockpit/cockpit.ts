import { note } from "../../shared/cli/output.ts";
import { EXIT } from "../../shared/errors.ts";
import { saveFailure } from "../diagnostics/failure.ts";
import { currentRunLog } from "../diagnostics/run-log.ts";
import { type HostScreen, withScreen } from "../terminal/screen.ts";
import { type CockpitOptions, CockpitView, SPIN_MS } from "./cockpit-view.ts";
import type { LaunchLog } from "./launch-log.ts";
import { showDebugInfo, showFailure } from "./popups.ts";
import type { Progress } from "./progress.ts";

/** Gives what to throw. */
async function reportFailure(screen: HostScreen, log: LaunchLog, thrown: unknown): Promise<unknown> {
  const error = log.explain(thrown);
  // A mistake in the command itself needs no popup: the shell shows it.
  if (log.stageOf(thrown) === undefined || error.exit !== EXIT.failure) return thrown;
  const stages = log.stages.map(({ name, state }) => ({ kind: "stage", summary: `${name}: ${state}` }));
  const artifacts = saveFailure(error, stages, log.output);
  for (const { label, path } of artifacts) note(`${label}: ${path}`);
  await showFailure(screen, error, artifacts);
  return error;
}

/** Shows `work` on the whole terminal, and its failure until the operator dismisses it. */
export function runCockpit<T>(
  options: Omit<CockpitOptions, "debug">,
  work: (progress: Progress) => Promise<T>,
): Promise<T> {
  return withScreen(async (screen) => {
    const runLog = currentRunLog();
    const debug = runLog && { label: `debug ${runLog.id}`, open: (): void => void showDebugInfo(screen, runLog) };
    const beneath = screen.view;
    const spinning = setInterval(() => screen.draw(), SPIN_MS);
    screen.view = new CockpitView({ ...options, debug });
    screen.draw();
    try {
      return await work(options.log);
    } catch (thrown) {
      clearInterval(spinning);
      throw await reportFailure(screen, options.log, thrown);
    } finally {
      clearInterval(spinning);
      screen.view = beneath;
    }
  });
}
