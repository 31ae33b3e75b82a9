import type { GuardedSecret } from "../shared/gateway/config.ts";
import { Refusal } from "../shared/gateway/refusal.ts";
import { parseTarget, type Target } from "../shared/gateway/rules.ts";
import { authorityOf, type Header, headerOf, type Request, type Server, serverOf } from "./request.ts";

export type Route =
  /** CONNECT: bytes that the gateway never reads. */
  | { kind: "tunnel"; target: Target }
  /** One HTTP request. `secrets` are those that belong to this server, if any. */
  | { kind: "request"; server: Server; path: string; secrets: GuardedSecret[] };

/** Only these get a secret: a server may echo any other header. */
const CREDENTIAL_HEADERS = ["authorization", "x-api-key"];

function guardedServer(
  authority: string,
  secrets: readonly GuardedSecret[],
): { server: Server; secrets: GuardedSecret[] } | undefined {
  const servers = secrets.flatMap((secret) =>
    secret.origins.map((origin) => ({ secret, origin, server: serverOf(origin) })),
  );
  const matching = servers.filter(({ server }) => server && authorityOf(server) === authority.toLowerCase());
  // Were one name given both schemes, a secret of the secure one must not go to the other.
  const chosen = matching.find(({ server }) => server?.secure) ?? matching[0];
  if (!chosen?.server) return undefined;
  return {
    server: chosen.server,
    secrets: matching.filter(({ origin }) => origin === chosen.origin).map(({ secret }) => secret),
  };
}

/**
 * Where a request is going. It names its server in one of three ways: a whole URL, as to any proxy; the Host header,
 * on the socket; or, on the port, the first part of its path, as in `http://gateway:3128/api.example.com/v1/models`.
 */
export function routeOf(request: Request, via: "port" | "socket", secrets: readonly GuardedSecret[]): Route {
  const { method, uri } = request;
  if (method === "CONNECT") {
    const target = parseTarget(uri);
    if (!target) throw new Refusal(400, "CONNECT needs HOST:PORT");
    return { kind: "tunnel", target };
  }
  const [, scheme, named, rest = uri] = /^(https?):\/\/([^/?#]+)(.*)$/.exec(uri) ?? [];
  const [, prefix, below] = scheme || via === "socket" ? [] : (/^\/([^/?#]+)(.*)$/.exec(uri) ?? []);
  const authority = named ?? prefix ?? headerOf(request, "host") ?? "";
  const path = (below ?? rest).replace(/^\/?/, "/");
  const guarded = guardedServer(authority, secrets);
  // The operator's proxy gets a password too, and may answer these itself.
  if (method === "TRACE" || method === "TRACK") throw new Refusal(405, `${method} would echo a credential`);
  if (guarded) return { kind: "request", path, ...guarded };
  const server = scheme || via === "socket" ? serverOf(`${scheme ?? "https"}://${authority}`) : undefined;
  if (!server) throw new Refusal(404, "no credential of this instance is for that server");
  return { kind: "request", server, path, secrets: [] };
}

/** Puts each secret in the place of its placeholder. `reveal` is called only for those that the request holds. */
export async function withSecrets(
  request: Request,
  secrets: readonly GuardedSecret[],
  reveal: (secret: GuardedSecret) => Promise<string>,
): Promise<Request> {
  const added: Record<string, string> = {};
  const swap = async ([name, value]: Header): Promise<Header> => {
    if (!CREDENTIAL_HEADERS.includes(name.toLowerCase())) return [name, value];
    const [, scheme = "", given = ""] = /^(\w+ )?(.*)$/.exec(value.trim()) ?? [];
    const basic = /^basic $/i.test(scheme);
    const [, user = "", token] = basic
      ? (/^([^:]*:)(.*)$/.exec(Buffer.from(given, "base64").toString()) ?? [])
      : [value, "", given];
    // The whole token, so that a secret never lands inside other text that an error message might quote.
    const secret = secrets.find(({ placeholder }) => placeholder === token);
    if (!secret) return [name, value];
    Object.assign(added, secret.headers);
    const real = await reveal(secret);
    if (!/^[\x20-\x7e]+$/.test(real))
      throw new Refusal(502, "the credential holds characters that no header can carry");
    return [name, scheme + (basic ? Buffer.from(user + real).toString("base64") : real)];
  };
  const headers = await Promise.all(request.headers.map(swap));
  const others = headers.filter(([name]) => !Object.hasOwn(added, name.toLowerCase()));
  return { ...request, headers: [...others, ...Object.entries(added)] };
}
