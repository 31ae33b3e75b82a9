import { lookup } from "node:dns/promises";
import { once } from "node:events";
import { connect, isIP, type Socket } from "node:net";
import { connect as connectTls, createSecureContext, rootCertificates, type SecureContext } from "node:tls";
import { codeOf, messageOf } from "../shared/errors.ts";
import type { Upstream } from "../shared/gateway/config.ts";
import { readHead } from "../shared/gateway/head.ts";
import { Refusal } from "../shared/gateway/refusal.ts";
import { covers, formatTarget, parseEntries, type Rule, type Target } from "../shared/gateway/rules.ts";
import type { Header } from "./request.ts";

const CONNECT_MS = 15_000;
const KNOWN_NAME_MS = 2000;
const KEEP_ALIVE_MS = 60_000;

async function established<S extends Socket>(socket: S, event: "connect" | "secureConnect"): Promise<S> {
  // Whoever uses the socket learns of a later error from its closing.
  socket.on("error", () => {});
  try {
    await once(socket, event, { signal: AbortSignal.timeout(CONNECT_MS) });
    return socket;
  } catch (error) {
    socket.destroy();
    throw error;
  }
}

export function unreachable(what: string, error: unknown): Refusal {
  if (error instanceof Refusal) return error;
  return new Refusal(
    502,
    `cannot reach ${what}: ${codeOf(error) === "ABORT_ERR" ? "it did not answer" : messageOf(error)}`,
  );
}

/** IPv4 first, which is all that most engines route. */
export async function resolve(host: string): Promise<string[]> {
  if (isIP(host)) return [host];
  const found = await lookup(host, { all: true });
  return found.sort((a, b) => a.family - b.family).map(({ address }) => address);
}

/** Behind a proxy, outside names often resolve only there, and the local resolver may not even answer. */
export function resolveIfKnown(host: string): Promise<string[]> {
  return Promise.race([resolve(host).catch(() => []), Bun.sleep(KNOWN_NAME_MS).then(() => [])]);
}

export function proxyCredentials({ username, password }: URL): Header[] {
  const pair = `${decodeURIComponent(username)}:${decodeURIComponent(password)}`;
  return username ? [["Proxy-Authorization", `Basic ${Buffer.from(pair).toString("base64")}`]] : [];
}

/** The way out: straight, or through the operator's proxy. TLS is always verified. */
export class Dialer {
  readonly #unproxied: Rule[];
  #context: SecureContext | undefined;

  constructor(private readonly upstream: Upstream) {
    this.#unproxied = parseEntries(
      upstream.noProxy.map((entry) => (/^[\d.:/]+$|::/.test(entry) ? entry : entry.replace(/^(\*?\.)?/, "*."))),
    );
  }

  get authorities(): string[] | undefined {
    return this.upstream.authorities ? [...rootCertificates, this.upstream.authorities] : undefined;
  }

  proxyFor(target: Target, plain: boolean): URL | undefined {
    const { httpProxy, httpsProxy, noProxy } = this.upstream;
    const proxy = plain ? httpProxy : httpsProxy;
    return proxy && !noProxy.includes("*") && !covers(this.#unproxied, target) ? new URL(proxy) : undefined;
  }

  /** The first of `addresses` that answers. */
  async direct(addresses: readonly string[], port: number): Promise<Socket> {
    let failure: unknown;
    for (const host of addresses) {
      try {
        const options = {
          host,
          port,
          noDelay: true,
          allowHalfOpen: true,
          keepAlive: true,
          keepAliveInitialDelay: KEEP_ALIVE_MS,
        };
        return await established(connect(options), "connect");
      } catch (error) {
        failure ??= error;
      }
    }
    throw failure;
  }

  async toProxy(proxy: URL): Promise<Socket> {
    const host = proxy.hostname.replace(/^\[|\]$/g, "");
    const secure = proxy.protocol === "https:";
    try {
      const socket = await this.direct(await resolve(host), Number(proxy.port) || (secure ? 443 : 80));
      return secure ? await this.secure(socket, host) : socket;
    } catch (error) {
      throw unreachable(`your proxy ${proxy.host}`, error);
    }
  }

  async tunnel(proxy: URL, target: Target): Promise<Socket> {
    const socket = await this.toProxy(proxy);
    const authority = formatTarget(target);
    const headers = [["Host", authority], ...proxyCredentials(proxy)].map((header) => `${header.join(": ")}\r\n`);
    socket.write(`CONNECT ${authority} HTTP/1.1\r\n${headers.join("")}\r\n`);
    const status = /^HTTP\/1\.[01] (\d{3})/.exec((await readHead(socket).catch(() => undefined)) ?? "")?.[1];
    if (status?.startsWith("2")) return socket;
    socket.destroy();
    throw new Refusal(502, `your proxy ${proxy.host} answered ${status ?? "nothing"} for ${authority}`);
  }

  secure(socket: Socket, host: string): Promise<Socket> {
    this.#context ??= createSecureContext({ ca: this.authorities });
    const servername = isIP(host) ? undefined : host;
    const options = {
      socket,
      host,
      servername,
      secureContext: this.#context,
      ALPNProtocols: ["http/1.1"],
      rejectUnauthorized: true,
    };
    return established(connectTls(options), "secureConnect");
  }
}
