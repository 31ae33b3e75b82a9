import type { Readable, Writable } from "node:stream";
import { Link, type LinkOptions } from "./link.ts";

/** A Link over Node streams, such as the two directions of an exec. */
export function linkOverStreams(input: Readable, output: Writable, options: LinkOptions): Link {
  const link = new Link(
    {
      write(bytes) {
        if (output.writableNeedDrain) return 0;
        output.write(bytes);
        return bytes.length;
      },
      close() {
        output.end(() => input.destroy());
      },
      pause: () => input.pause(),
      resume: () => input.resume(),
    },
    options,
  );
  const gone = (): void => link.destroy();
  input.on("data", (chunk: Buffer) => link.receive(chunk));
  input.on("end", gone).on("close", gone).on("error", gone);
  output.on("drain", () => link.writable()).on("error", gone);
  return link;
}
