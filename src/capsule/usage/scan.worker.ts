import { getPriority, setPriority } from "node:os";
import { messageOf } from "../../shared/errors.ts";
import { type ScanRequest, scan } from "./scan.ts";

declare const self: Worker;

// On Linux this reaches the calling thread alone, which then gives way to keys on a busy machine.
setPriority(Math.min(19, getPriority() + 10));

self.onmessage = ({ data }: MessageEvent<ScanRequest>) => {
  try {
    self.postMessage(scan(data));
  } catch (error) {
    self.postMessage(messageOf(error));
  }
};
