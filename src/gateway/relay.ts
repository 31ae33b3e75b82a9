import type { Socket } from "node:net";

/** Joins two sockets. Each direction ends by itself, and neither reads faster than the other end writes. */
export function relay(a: Socket, b: Socket): void {
  for (const [from, to] of [
    [a, b],
    [b, a],
  ] as const) {
    if (from.destroyed) to.destroy();
    from.pipe(to);
    from.on("close", () => (from.readableEnded ? to.destroySoon() : to.destroy()));
  }
}
