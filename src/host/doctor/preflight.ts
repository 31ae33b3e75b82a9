import { JackinError } from "../../shared/errors.ts";
import type { Paths } from "../system/paths.ts";
import { diskSpace, writable } from "./local-checks.ts";

/**
 * Stops a command early if it could not save its state. It leaves the engine alone: the command's own first call
 * reports one that is down. Only a launch needs free space; returning to an instance or removing one must still work.
 */
export function preflight(paths: Paths, { needsSpace = false } = {}): void {
  const findings = [writable(paths.root, "JACKIN_HOME_DIR"), ...(needsSpace ? [diskSpace(paths)] : [])];
  const failed = findings.find(({ status }) => status === "fail");
  if (failed) throw new JackinError("preflight", failed.message, { fix: failed.hint });
}
