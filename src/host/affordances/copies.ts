import type { Bridge } from "./bridge.ts";
import { copyOnHost } from "./clipboard.ts";

/** Whether this text is what the capsule last put on the clipboard. */
export type IsOwnCopy = (text: string) => boolean;

/** Sends copies through the host's clipboard tool. The attach loop has already tied each to a key or click. */
export function serveCopies({ session, desktop }: Bridge): IsOwnCopy {
  let last: string | undefined;
  let turn = Promise.resolve(false);
  session.copyWith((text) => {
    last = text.trim();
    // In order, so that a triple click's line wins over its word.
    turn = turn.then(() => copyOnHost(desktop, text));
    return turn;
  });
  return (text) => text.trim() === last;
}
