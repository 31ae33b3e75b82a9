import type { Socket } from "node:net";
import { Refusal } from "./refusal.ts";

const MAX_HEAD = 64 * 1024;
const HEAD_MS = 30_000;

/** Reads an HTTP head as Latin-1, and leaves the socket paused at the byte after it. */
export function readHead(socket: Socket): Promise<string> {
  return new Promise((resolve, reject) => {
    let text = "";
    const settle = (outcome: () => void): void => {
      clearTimeout(timer);
      socket.pause().off("data", take).off("end", cut).off("close", cut);
      outcome();
    };
    const cut = (): void => settle(() => reject(new Refusal(408, "the request did not arrive")));
    const take = (chunk: Buffer): void => {
      const searched = Math.max(0, text.length - 3);
      text += chunk.toString("latin1");
      const end = text.indexOf("\r\n\r\n", searched);
      if ((end < 0 ? text.length : end) > MAX_HEAD)
        settle(() => reject(new Refusal(431, "the headers are over 64 KiB")));
      else if (end >= 0) {
        settle(() => resolve(text.slice(0, end)));
        if (text.length > end + 4) socket.unshift(chunk.subarray(end + 4 - text.length));
      }
    };
    const timer = setTimeout(cut, HEAD_MS);
    socket.on("data", take).on("end", cut).on("close", cut);
  });
}
