import { warn } from "../../shared/cli/output.ts";
import type { LaunchConfig } from "../../shared/container/launch-config.ts";
import { messageOf } from "../../shared/errors.ts";
import { scheduleSetUp } from "./set-up.ts";
import { installShims } from "./shims.ts";

/** Runs at each start of the container, before any pane. */
export function setUpTools({ workdir, mounts }: LaunchConfig): void {
  try {
    installShims([workdir, ...mounts], process.env.PATH ?? "");
    scheduleSetUp();
  } catch (error) {
    warn(`Could not set up the project's tools: ${messageOf(error)}`);
  }
}
