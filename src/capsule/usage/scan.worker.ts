import { messageOf } from "../../shared/errors.ts";
import { type ScanRequest, scan } from "./scan.ts";

declare const self: Worker;

self.onmessage = ({ data }: MessageEvent<ScanRequest>) => {
  try {
    self.postMessage(scan(data));
  } catch (error) {
    self.postMessage(messageOf(error));
  }
};
