import { Database } from "bun:sqlite";
import { closeSync, constants, existsSync, fstatSync, openSync, readSync, statSync } from "node:fs";
import { resolve } from "node:path";
import type { AgentName } from "../../shared/agents/registry.ts";
import { USAGE } from "../../shared/agents/usage/registry.ts";
import type { LogFiles, TokenLog } from "../../shared/agents/usage/usage.ts";
import { codeOf } from "../../shared/errors.ts";
import type { Conversation } from "../../shared/protocol/messages/status.ts";
import { readLines } from "./lines.ts";
import { type Cursor, type Progress, type Span, type Spent, Tally } from "./tally.ts";

export interface ScanRequest {
  agent: AgentName;
  conversation: Conversation;
  home: string;
  /** When this instance took up the conversation. */
  since: number;
  now: number;
  spans: readonly Span[];
  progress: Progress;
}

export interface ScanResult {
  progress: Progress;
  /** What is new, by pane. */
  spent: Map<number, Spent>;
}

const HEADING_BYTES = 2048;
/** A row is stamped a moment before it is committed. */
const COMMIT_LAG_MS = 10_000;
/** A file's time comes from the host's clock, where a virtual machine's may run ahead. */
const CLOCK_SKEW_MS = 600_000;

function cursorOf({ cursors }: Progress, path: string): Cursor {
  return cursors.getOrInsert(path, { position: 0, floor: 0 });
}

function listFiles(home: string, { folder, glob }: LogFiles): string[] {
  const cwd = resolve(home, folder);
  try {
    return [...new Bun.Glob(glob).scanSync({ cwd, absolute: true, dot: true })];
  } catch (error) {
    if (codeOf(error) === "ENOENT" || codeOf(error) === "ENOTDIR") return [];
    throw error;
  }
}

function hasHeading(fd: number, heading: string): boolean {
  const start = Buffer.alloc(HEADING_BYTES);
  readSync(fd, start, 0, HEADING_BYTES, 0);
  return start.includes(heading);
}

function scanFiles(log: Extract<TokenLog, { kind: "lines" }>, request: ScanRequest, tally: Tally): void {
  const { conversation, home, since, now, progress } = request;
  for (const files of log.files(conversation, since, now)) {
    for (const path of listFiles(home, files)) {
      const known = progress.cursors.get(path);
      const stats = statSync(path, { throwIfNoEntry: false });
      if (!stats || stats.size === known?.position || stats.mtimeMs < since - CLOCK_SKEW_MS) continue;
      const fd = openSync(path, constants.O_RDONLY | constants.O_NONBLOCK);
      try {
        if (!fstatSync(fd).isFile() || (!known && files.heading && !hasHeading(fd, files.heading))) continue;
        const cursor = cursorOf(progress, path);
        // A file that shrank was rewritten; the tally knows its repeats.
        const start = stats.size < cursor.position ? 0 : cursor.position;
        cursor.position = readLines(fd, start, log.marker, (line) => tally.add(log.record(line), cursor));
      } finally {
        closeSync(fd);
      }
    }
  }
}

function scanDatabase(log: Extract<TokenLog, { kind: "sqlite" }>, request: ScanRequest, tally: Tally): void {
  const path = resolve(request.home, log.path);
  if (!existsSync(path)) return;
  using database = new Database(path, { readonly: true, strict: true });
  database.run("PRAGMA busy_timeout = 1000");
  using query = database.prepare(log.query);
  const cursor = cursorOf(request.progress, path);
  const since = Math.max(request.since, cursor.position - COMMIT_LAG_MS);
  for (const row of query.iterate({ conversation: request.conversation.id, since })) tally.add(log.record(row), cursor);
  cursor.position = request.now;
}

/** Reads what a conversation's logs have gained. It blocks, so the daemon runs it in a worker. */
export function scan(request: ScanRequest): ScanResult {
  const log = USAGE[request.agent]?.log;
  const tally = new Tally(request.spans, request.progress);
  if (log?.kind === "lines") scanFiles(log, request, tally);
  else if (log) scanDatabase(log, request, tally);
  return { progress: request.progress, spent: tally.spent };
}
