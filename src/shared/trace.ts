import { Signal } from "./signal.ts";

export interface TraceEntry {
  /** `process`, `engine`, `http`, `stage` and the like. */
  kind: string;
  summary: string;
  output?: string;
  ms?: number;
}

/** Entries for `--debug`, with secrets already removed. */
export const traced = new Signal<TraceEntry>();

const secrets = new Set<string>();
let enabled = false;

export function enableTrace(): void {
  enabled = true;
}

export function isTracing(): boolean {
  return enabled;
}

/** Keeps a value out of traces and error messages. Call it as soon as a secret is read. */
export function registerSecret(value: string): void {
  // Hiding a very short value would garble every line that happens to hold it.
  if (value.length < 6) return;
  secrets.add(value).add(JSON.stringify(value).slice(1, -1));
}

export function redact(text: string): string {
  let clean = text;
  for (const secret of [...secrets].sort((a, b) => b.length - a.length)) clean = clean.replaceAll(secret, "[secret]");
  return clean.replace(/(:\/\/)[^/\s@]+@/g, "$1[secret]@");
}

/** The entry is built only under `--debug`. */
export function trace(entry: () => TraceEntry): void {
  if (!enabled) return;
  const { summary, output, ...rest } = entry();
  traced.emit({ ...rest, summary: redact(summary), ...(output ? { output: redact(output) } : {}) });
}
