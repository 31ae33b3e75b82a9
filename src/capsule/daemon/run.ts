import { rmSync } from "node:fs";
import { note } from "../../shared/cli/output.ts";
import { systemClock } from "../../shared/clock.ts";
import { EXIT_RECORD, EXIT_RECORD_FILE } from "../../shared/container/exit-record.ts";
import { defaultLaunchConfig, LAUNCH_CONFIG, type LaunchConfig } from "../../shared/container/launch-config.ts";
import { CONTAINER } from "../../shared/container/paths.ts";
import { JackinError, messageOf } from "../../shared/errors.ts";
import { readStored, writeStored } from "../../shared/files.ts";
import { setUpContainer } from "../setup/container.ts";
import { keepLogins } from "../setup/logins.ts";
import { PLACES } from "../setup/plan.ts";
import { setUpTools } from "../tools/start.ts";
import { writeAuthorityBundle } from "../trust/bundle.ts";
import { admitter } from "./admit.ts";
import type { Ending } from "./lifecycle.ts";
import { assertVacant, listen } from "./listen.ts";
import { places } from "./places.ts";
import { startSubsystems } from "./start.ts";

const MAX_AGENT_FRAME = 1024 * 1024;
const MAX_LOGGED_ERRORS = 200;

function loadConfig(command: string[]): LaunchConfig {
  const { JACKIN_RUN_DIR, JACKIN_COLS, JACKIN_ROWS } = process.env;
  const config = JACKIN_RUN_DIR ? defaultLaunchConfig() : readStored(CONTAINER.launchConfig, LAUNCH_CONFIG);
  if (!config) {
    throw new JackinError("no-run-folder", "Outside a jackin container, the daemon needs a folder for its sockets.", {
      fix: "Set JACKIN_RUN_DIR to one.",
    });
  }
  const cells = (typed = ""): number => (/^\s*\d+\s*$/.test(typed) ? Number(typed) : 0);
  config.size ??= { cols: cells(JACKIN_COLS), rows: cells(JACKIN_ROWS) };
  return command.length > 0 ? { ...config, firstTab: { kind: "command", argv: command }, start: "now" } : config;
}

/** A fault in one subsystem must not end the agents, so it is only logged. */
function surviveErrors(): void {
  let logged = 0;
  const log = (error: unknown): void => {
    if (++logged <= MAX_LOGGED_ERRORS) note(`internal error: ${Bun.inspect(error)}`);
  };
  process.on("uncaughtException", log).on("unhandledRejection", log);
}

/** Runs the daemon to its end, and gives its exit status. `operatorFd` is a socket that is already bound. */
export async function runDaemon(command: string[], operatorFd: number | undefined): Promise<number> {
  const here = places();
  const clock = systemClock;
  const config = loadConfig(command);
  if (operatorFd === undefined) await assertVacant(here.operatorSocket);
  const recordPath = `${here.state}/${EXIT_RECORD_FILE}`;
  const stops: (() => void)[] = [];
  const onEnding = (ending: Ending): void => {
    try {
      for (const stop of stops.splice(0)) stop();
      writeStored(recordPath, EXIT_RECORD, { ...ending, at: clock.wall() });
    } catch (error) {
      note(`Cannot record why the daemon ended: ${messageOf(error)}`);
    }
  };

  try {
    rmSync(recordPath, { force: true, recursive: true });
    if (!process.env.JACKIN_RUN_DIR) {
      writeAuthorityBundle();
      setUpTools(config);
      setUpContainer();
      keepLogins(PLACES, clock);
    }
    surviveErrors();
    const { clients, lifecycle } = startSubsystems({ config, places: here, clock, onEnding });
    process.on("SIGHUP", () => {});
    for (const signal of ["SIGINT", "SIGQUIT", "SIGTERM"] as const)
      process.on(signal, () => lifecycle.signalled(signal));
    if (!lifecycle.isEnding) {
      stops.push(listen(here.agentSocket, MAX_AGENT_FRAME, admitter("agent", clients, config.instanceId, clock)));
      stops.push(
        listen(operatorFd ?? here.operatorSocket, undefined, admitter("operator", clients, config.instanceId, clock)),
      );
    }
    return lifecycle.ended;
  } catch (error) {
    onEnding({ reason: "failed-start", message: messageOf(error) });
    throw error;
  }
}
