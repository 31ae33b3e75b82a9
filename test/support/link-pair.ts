import { Link } from "../../src/shared/protocol/link.ts";

/** Two Links joined in memory. Each direction holds `capacity` bytes, and a paused end reads nothing. */
export function linkPair({ clock = undefined, capacity = 256 * 1024 } = {}) {
  const ends = ["client", "server"].map(() => ({
    link: undefined as unknown as Link,
    inbox: [],
    held: 0,
    paused: false,
  }));
  const deliver = (index: number) =>
    setImmediate(() => {
      const end = ends[index];
      while (!end.paused && end.inbox.length > 0) {
        const chunk = end.inbox.shift();
        if (chunk === null) return end.link.destroy();
        end.held -= chunk.length;
        end.link.receive(chunk);
      }
      if (end.held < capacity) ends[1 - index].link.writable();
    });
  for (const [index, side] of (["client", "server"] as const).entries()) {
    const [own, peer] = [ends[index], ends[1 - index]];
    const post = (chunk: Buffer | null) => {
      peer.inbox.push(chunk);
      deliver(1 - index);
    };
    own.link = new Link(
      {
        write(bytes) {
          const taken = Math.min(bytes.length, capacity - peer.held);
          peer.held += taken;
          if (taken > 0) post(Buffer.from(bytes.subarray(0, taken)));
          return taken;
        },
        close: () => post(null),
        pause() {
          own.paused = true;
        },
        resume() {
          own.paused = false;
          deliver(index);
        },
      },
      { side, clock },
    );
  }
  return { client: ends[0].link, server: ends[1].link };
}
