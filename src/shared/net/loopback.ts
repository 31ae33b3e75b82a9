import { codeOf, JackinError } from "../errors.ts";
import type { Channel } from "./channel.ts";
import { dial, type Listener, listen, type OnChannel } from "./socket.ts";

// `localhost` is either address, and programs differ in which they take, so both are always meant.

/** `where` ends the sentence of a refusal: "in the container". */
export function dialLoopback(port: number, where: string): Promise<Channel> {
  return dial({ hostname: "127.0.0.1", port })
    .catch(() => dial({ hostname: "::1", port }))
    .catch((cause: unknown) => {
      throw new JackinError("no-server", `Nothing listens on port ${port} ${where}.`, { cause });
    });
}

/** Port 0 takes a free one. Throws EADDRINUSE if either address is taken; a machine without IPv6 gets only IPv4. */
export function listenLoopback(port: number, onChannel: OnChannel): Listener {
  const four = listen({ hostname: "127.0.0.1", port }, onChannel);
  try {
    const six = listen({ hostname: "::1", port: four.port }, onChannel);
    const stop = (): void => {
      four.stop();
      six.stop();
    };
    return { port: four.port, stop };
  } catch (error) {
    if (codeOf(error) !== "EADDRINUSE") return four;
    four.stop();
    if (port === 0) return listenLoopback(0, onChannel);
    throw error;
  }
}
