import type { Socket, SocketHandler } from "bun";
import { Link, type LinkOptions } from "./link.ts";

/** Handlers for `Bun.listen` or `Bun.connect` that give each socket a Link. */
export function linkHandlers(options: LinkOptions, onLink: (link: Link) => void): SocketHandler<Link> {
  const gone = (socket: Socket<Link>): void => socket.data?.destroy();
  return {
    open(socket) {
      socket.data = new Link(
        {
          write: (bytes) => socket.write(bytes),
          close: () => socket.end(),
          pause: () => socket.pause(),
          resume: () => socket.resume(),
        },
        options,
      );
      onLink(socket.data);
    },
    data: (socket, chunk) => socket.data.receive(chunk),
    drain: (socket) => socket.data.writable(),
    close: gone,
    error: gone,
  };
}

/** Rejects with the system's error, such as ENOENT or ECONNREFUSED. */
export function connectLink(path: string): Promise<Link> {
  return new Promise((resolve, reject) => {
    Bun.connect({ unix: path, socket: linkHandlers({ side: "client" }, resolve) }).catch(reject);
  });
}
