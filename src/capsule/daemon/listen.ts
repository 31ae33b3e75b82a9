import { mkdirSync, rmSync } from "node:fs";
import { dirname } from "node:path";
import { JackinError, messageOf } from "../../shared/errors.ts";
import type { Link } from "../../shared/protocol/link.ts";
import { connectLink, linkHandlers } from "../../shared/protocol/socket.ts";

/** Refuses to start beside a live daemon. What a dead one left is replaced by `listen`. */
export async function assertVacant(path: string): Promise<void> {
  const link = await connectLink(path).catch(() => undefined);
  if (!link) return;
  link.destroy();
  throw new JackinError("already-running", `A daemon already listens at ${path}.`, {
    fix: "Attach to it with `jackin-capsule attach`, or set JACKIN_RUN_DIR to another folder.",
  });
}

/** Listens on a socket that only its owner can open, or on an inherited descriptor. Returns how to stop. */
export function listen(at: string | number, maxPayload: number | undefined, onLink: (link: Link) => void): () => void {
  const socket = linkHandlers({ side: "server", maxPayload }, onLink);
  if (typeof at === "number") {
    const listener = Bun.listen({ fd: at, socket } as unknown as Bun.UnixSocketOptions<Link>);
    return () => listener.stop();
  }
  const umask = process.umask(0o077);
  try {
    mkdirSync(dirname(at), { recursive: true });
    rmSync(at, { force: true });
    process.umask(0o177);
    const listener = Bun.listen({ unix: at, socket });
    return () => {
      listener.stop();
      rmSync(at, { force: true });
    };
  } catch (cause) {
    throw new JackinError("listen", `Cannot listen at ${at}: ${messageOf(cause)}`, {
      fix: "Set JACKIN_RUN_DIR to a short path that you can write.",
      cause,
    });
  } finally {
    process.umask(umask);
  }
}
