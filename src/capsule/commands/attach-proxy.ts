import { defineCommand } from "../../shared/cli/command.ts";
import { writeAll } from "../../shared/cli/output.ts";
import { unreachable } from "../daemon/dial.ts";
import { places } from "../daemon/places.ts";

export default defineCommand({
  description: "The host runs it through the engine where a mounted socket does not reach the container.",
  examples: ["jackin-capsule attach-proxy"],
  async run() {
    const closed = Promise.withResolvers<void>();
    let drained = (): void => {};
    const socket = await Bun.connect({
      unix: places().operatorSocket,
      socket: {
        data: (_socket, chunk) => writeAll(1, chunk),
        drain: () => drained(),
        close: () => closed.resolve(),
        error: () => closed.resolve(),
      },
    }).catch((error) => Promise.reject(unreachable(error)));
    const forward = async (): Promise<void> => {
      for await (const chunk of Bun.stdin.stream()) {
        for (let sent = socket.write(chunk); sent < chunk.length; sent += socket.write(chunk.subarray(sent))) {
          await new Promise<void>((resolve) => {
            drained = resolve;
          });
        }
      }
    };
    await Promise.race([closed.promise, forward()]);
  },
});
