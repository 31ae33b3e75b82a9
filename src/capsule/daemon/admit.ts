import type { Clock } from "../../shared/clock.ts";
import { JackinError } from "../../shared/errors.ts";
import type { Link } from "../../shared/protocol/link.ts";
import { Hello, PROTOCOL } from "../../shared/protocol/messages/hello.ts";
import { cleanLine } from "../../shared/text.ts";
import { VERSION } from "../../shared/version.ts";
import type { Clients, Role } from "./clients.ts";

type Door = "operator" | "agent";

/** Each socket has its own count, so that panes cannot crowd the operator out. */
const MAX_CONNECTIONS = { operator: 128, agent: 64 } as const;
const HELLO_TIMEOUT_MS = 10_000;

/** Takes one socket's connections. Until it has said hello, a connection can do nothing else. */
export function admitter(door: Door, clients: Clients, instanceId: string, clock: Clock): (link: Link) => void {
  const limit = MAX_CONNECTIONS[door];
  let open = 0;
  return (link) => {
    const place = ++open;
    const cancelTimeout = clock.after(HELLO_TIMEOUT_MS, () => link.destroy());
    link.closed.on(() => {
      open--;
      cancelTimeout();
    });
    // A few over the limit are kept just long enough to be told why.
    if (place > 2 * limit) return link.destroy();
    let role: Role | undefined;
    link.handle(Hello, (hello) => {
      if (place > limit) {
        throw new JackinError("busy", `The capsule already has ${limit} connections.`, {
          fix: "End some of the commands that are using it.",
        });
      }
      if (hello.protocol !== PROTOCOL) {
        const versions = `The capsule is version ${VERSION} and cannot talk to version ${cleanLine(hello.version, 40)}.`;
        throw new JackinError("protocol-version", versions, {
          fix: "Use the jackin that started this instance, or eject the instance and load it again.",
        });
      }
      const asked = door === "agent" ? "agent" : hello.role;
      if (role && role !== asked) throw new JackinError("role", `This connection's role is already "${role}".`);
      cancelTimeout();
      if (!role) clients.connected.emit({ link, role: asked });
      role = asked;
      return { version: VERSION, instanceId };
    });
  };
}
