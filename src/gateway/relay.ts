import type { Socket } from "node:net";

function forward(from: Socket, to: Socket): void {
  if (from.destroyed) to.destroy();
  // `pipe` would pause after every large chunk, also one that the kernel took whole.
  from.on("data", (chunk) => {
    if (!to.write(chunk) && to.writableLength > 0) from.pause();
  });
  to.on("drain", () => from.resume());
  if (from.readableEnded) to.end();
  from.on("end", () => to.end());
  from.on("close", () => (from.readableEnded ? to.destroySoon() : to.destroy()));
  from.resume();
}

/** Joins two sockets. Each direction ends by itself, and neither reads faster than the other end writes. */
export function relay(a: Socket, b: Socket): void {
  forward(a, b);
  forward(b, a);
}
