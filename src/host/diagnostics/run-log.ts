import { appendFileSync, mkdirSync, readdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { note } from "../../shared/cli/output.ts";
import { messageOf } from "../../shared/errors.ts";
import { type TraceEntry, traced } from "../../shared/trace.ts";
import { VERSION } from "../../shared/version.ts";
import { resolvePaths } from "../system/paths.ts";

/** The diagnostics of one invocation: a JSON line per traced entry, after a first line that gives the format. */
export interface RunLog {
  id: string;
  path: string;
}

const FORMAT_VERSION = 1;
const KEPT_FILES = 200;
let current: RunLog | undefined;

/** Set under `--debug`. */
export function currentRunLog(): RunLog | undefined {
  return current;
}

export function appendEntry(log: RunLog, entry: object): void {
  appendFileSync(log.path, `${JSON.stringify({ time: new Date().toISOString(), ...entry })}\n`, { mode: 0o600 });
}

/** Writes `earlier` entries, and from now on every traced one, to a new file under `Paths.diagnostics`. */
export function openRunLog(earlier: readonly TraceEntry[] = []): RunLog {
  const folder = resolvePaths().diagnostics;
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  for (const old of readdirSync(folder).sort().slice(0, -KEPT_FILES)) rmSync(join(folder, old), { force: true });
  const id = crypto.randomUUID().slice(0, 8);
  const log = { id, path: join(folder, `${new Date().toISOString().replace(/\D/g, "").slice(0, 14)}-${id}.jsonl`) };
  appendEntry(log, {
    kind: "run",
    version: FORMAT_VERSION,
    jackin: VERSION,
    platform: `${process.platform}-${process.arch}`,
  });
  for (const entry of earlier) appendEntry(log, entry);
  const stop = traced.on((entry) => {
    try {
      appendEntry(log, entry);
    } catch (error) {
      // A full disk must not fail the command that is being diagnosed.
      stop();
      note(`Diagnostics stopped: ${messageOf(error)}`);
    }
  });
  current = log;
  return log;
}

/** What `--debug` turns on. */
export function startDebugging(): void {
  note(`debug: writing ${openRunLog().path}`);
  traced.on(({ kind, summary, output, ms }) => {
    const body = output?.trimEnd().replace(/^/gm, "debug:   ");
    note(`debug: ${kind}: ${summary}${ms === undefined ? "" : ` (${ms} ms)`}${body ? `\n${body}` : ""}`);
  });
}
