import type { Cancel, Clock } from "../../shared/clock.ts";
import { workerUrl } from "../../shared/worker.ts";
import type { ScanRequest, ScanResult } from "./scan.ts";

/** One at a time. */
export type Scanner = (request: ScanRequest) => Promise<ScanResult>;

const LINGER_MS = 20_000;

/** Scans on a thread with a heap of its own, so that no log delays a key. The thread ends when agents go quiet. */
export function threadScanner(clock: Clock): Scanner {
  let thread: Worker | undefined;
  let cancelStop: Cancel | undefined;
  const stop = (): void => {
    thread?.terminate();
    thread = undefined;
  };
  return (request) =>
    new Promise<ScanResult>((resolve, reject) => {
      cancelStop?.();
      thread ??= new Worker(workerUrl("capsule/usage/scan.worker"), { smol: true, ref: false });
      thread.onmessage = ({ data }) => (typeof data === "string" ? reject(new Error(data)) : resolve(data));
      thread.onerror = ({ message }) => {
        stop();
        reject(new Error(message));
      };
      thread.postMessage(request);
    }).finally(() => {
      cancelStop = clock.after(LINGER_MS, stop);
    });
}
