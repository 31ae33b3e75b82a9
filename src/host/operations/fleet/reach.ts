import { JackinError } from "../../../shared/errors.ts";
import type { Link } from "../../../shared/protocol/link.ts";
import type { ClientRole } from "../../../shared/protocol/messages/hello.ts";
import type { Manifest } from "../../instances/manifest.ts";
import { reach } from "../hardline/reach.ts";
import type { Host } from "../host.ts";

/** A link to a running instance. It starts nothing: any other state is thrown, with what to do about it. */
export async function reachLive(host: Host, instance: Manifest, role: ClientRole): Promise<Link> {
  const link = await reach(host, instance, "reconnect", role);
  if (link !== "rebuild") return link;
  throw new JackinError("instance-missing", `Instance ${instance.id} has no container.`, {
    fix: `Run \`jackin resume ${instance.id}\` to bring it back.`,
  });
}

/**
 * The session that a script means. By default it is the oldest agent, never just the pane in focus: a prompt must not
 * land in a shell because the operator has switched tabs.
 */
export function chooseSession<Session extends { id: number; agent: string | null }>(
  sessions: readonly Session[],
  id: number | undefined,
): Session {
  const oldestFirst = sessions.toSorted((a, b) => a.id - b.id);
  const chosen =
    id === undefined
      ? (oldestFirst.find(({ agent }) => agent !== null) ?? oldestFirst[0])
      : sessions.find((session) => session.id === id);
  if (chosen) return chosen;
  throw new JackinError("no-session", id === undefined ? "No session is running." : `There is no session ${id}.`, {
    fix: sessions.length > 0 ? `Use one of: ${oldestFirst.map((session) => session.id).join(", ")}.` : undefined,
  });
}
