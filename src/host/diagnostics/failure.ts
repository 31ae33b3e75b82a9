import type { JackinError } from "../../shared/errors.ts";
import { writeAtomic } from "../../shared/files.ts";
import { redact, type TraceEntry } from "../../shared/trace.ts";
import { appendEntry, currentRunLog, openRunLog } from "./run-log.ts";

/** A file that helps to explain a failure. */
export interface Artifact {
  label: string;
  path: string;
}

/** Records a failure, also without `--debug`, and lists the files that could be written: the disk may be the cause. */
export function saveFailure(error: JackinError, stages: readonly TraceEntry[], output: readonly string[]): Artifact[] {
  const artifacts: Artifact[] = [];
  try {
    const log = currentRunLog() ?? openRunLog(stages);
    appendEntry(log, {
      kind: "error",
      code: error.code,
      summary: redact(error.message),
      output: redact(error.detail ?? ""),
    });
    artifacts.push({ label: "run diagnostics", path: log.path });
    if (output.length === 0) return artifacts;
    const path = log.path.replace(/\.jsonl$/, ".docker.log");
    writeAtomic(path, `${output.join("\n")}\n`, { durable: false });
    return [...artifacts, { label: "docker output", path }];
  } catch {
    return artifacts;
  }
}
