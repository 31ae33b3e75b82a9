import { JackinError, toJackinError } from "../../shared/errors.ts";
import { Signal } from "../../shared/signal.ts";
import { cleanLine, cleanText } from "../../shared/text.ts";
import { redact, trace } from "../../shared/trace.ts";
import type { Progress, Stage } from "./progress.ts";

export interface StageRecord {
  name: string;
  state: "running" | "done" | "failed";
  detail: string;
  fraction: number | undefined;
  startedAt: number;
  endedAt: number | undefined;
}

export interface Remark {
  text: string;
  warning: boolean;
  vital?: boolean;
}

const MAX_OUTPUT_LINES = 20_000;
const MAX_LINE = 2000;

/** What a long operation has done so far, as plain data that the cockpit or plain lines can show. */
export class LaunchLog implements Progress {
  readonly stages: StageRecord[] = [];
  readonly remarks: Remark[] = [];
  /** The latest lines of build output, cleaned. */
  readonly output: string[] = [];
  readonly remarked = new Signal<Remark>();
  readonly printed = new Signal<string>();
  readonly updated = new Signal<StageRecord>();
  readonly #failures = new Map<unknown, string>();

  constructor(readonly signal: AbortSignal) {}

  notice(text: string, weight?: "vital"): void {
    this.#remark({ text, warning: false, vital: weight === "vital" });
  }

  warn(text: string): void {
    this.#remark({ text, warning: true });
  }

  async stage<T>(name: string, work: (stage: Stage) => T | Promise<T>): Promise<T> {
    this.signal.throwIfAborted();
    const startedAt = performance.now();
    const record: StageRecord = {
      name,
      state: "running",
      detail: "",
      fraction: undefined,
      startedAt,
      endedAt: undefined,
    };
    const decoder = new TextDecoder();
    let partial = "";
    this.stages.push(record);
    this.updated.emit(record);
    try {
      const result = await work({
        signal: this.signal,
        notice: (text, weight) => this.notice(text, weight),
        warn: (text) => this.warn(text),
        update: (detail, fraction) =>
          this.updated.emit(Object.assign(record, { detail: cleanLine(redact(detail)), fraction })),
        output: (chunk) => {
          const lines = (partial + (typeof chunk === "string" ? chunk : decoder.decode(chunk, { stream: true }))).split(
            /[\r\n]+/,
          );
          partial = (lines.pop() ?? "").slice(-MAX_LINE);
          for (const line of lines) this.#print(line);
        },
      });
      record.state = "done";
      return result;
    } catch (error) {
      record.state = "failed";
      if (!this.#failures.has(error)) this.#failures.set(error, name);
      throw error;
    } finally {
      this.#print(partial);
      record.endedAt = performance.now();
      const ms = Math.round(record.endedAt - startedAt);
      trace(() => ({ kind: "stage", summary: `${name}: ${record.state}`, ms }));
      this.updated.emit(record);
    }
  }

  /** The error to report for what the operation threw: a cancellation, or the failure with its stage named. */
  explain(thrown: unknown): JackinError {
    const error = toJackinError(this.signal.aborted ? this.signal.reason : thrown);
    const stage = this.stageOf(thrown);
    if (stage === undefined || error.code === "cancelled") return error;
    const { fix, detail, exit, cause } = error;
    return new JackinError(error.code, `${stage}: ${error.message}`, { fix, detail, exit, cause });
  }

  /** The stage that threw this, if one did. */
  stageOf(thrown: unknown): string | undefined {
    return this.#failures.get(thrown);
  }

  #remark(raw: Remark): void {
    const remark = { ...raw, text: cleanText(redact(raw.text)) };
    this.remarks.push(remark);
    this.remarked.emit(remark);
  }

  #print(raw: string): void {
    const line = cleanText(redact(raw)).replaceAll("\t", "  ").slice(0, MAX_LINE).trimEnd();
    if (!line) return;
    if (this.output.push(line) > MAX_OUTPUT_LINES) this.output.splice(0, MAX_OUTPUT_LINES / 2);
    this.printed.emit(line);
  }
}
