import { readText, writeAtomic } from "../../shared/files.ts";
import { GATEWAY, HTTP_SOCKET, isPlaceholder } from "../../shared/gateway/config.ts";

const SETTING = `http_unix_socket: ${GATEWAY.sockets}/${HTTP_SOCKET}\n`;

/** While its token is a placeholder, `gh` talks to the gateway's socket. It has no variable for that, only this file. */
export function routeGh(path: string, env: Record<string, string | undefined>): void {
  const before = readText(path) ?? "";
  const guarded = isPlaceholder(env.GH_TOKEN) || isPlaceholder(env.GH_ENTERPRISE_TOKEN);
  const others = guarded ? before.replace(/^http_unix_socket:.*\n?/m, "") : before.replace(SETTING, "");
  const after = guarded ? SETTING + others : others;
  if (after !== before) writeAtomic(path, after, { durable: false });
}
