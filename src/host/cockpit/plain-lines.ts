import { note } from "../../shared/cli/output.ts";
import type { LaunchLog, StageRecord } from "./launch-log.ts";

const QUIET_MS = 1000;

/** Progress for logs and pipes: build output as it comes, and a line a second at most for a stage that takes long. */
export function printPlainLines(log: LaunchLog): void {
  const last = new Map<StageRecord, { at: number; line: string }>();
  log.printed.on(note);
  log.updated.on((stage) => {
    const at = performance.now();
    const before = last.get(stage);
    if (stage.state === "done" && at - stage.startedAt >= QUIET_MS) {
      note(`${stage.name}: done in ${((at - stage.startedAt) / 1000).toFixed(1)} s`);
    }
    const share = stage.fraction === undefined ? "" : ` (${Math.floor(stage.fraction * 100)}%)`;
    const line = `${stage.name}: ${stage.detail}${share}`;
    if (stage.state !== "running" || !stage.detail || line === before?.line) return;
    if (at - (before?.at ?? stage.startedAt) < QUIET_MS) return;
    last.set(stage, { at, line });
    note(line);
  });
}
