import { once } from "node:events";
import { type AddressInfo, connect, createServer } from "node:net";
import { issueCertificate } from "./certificates.ts";
import { inSealedNetwork, MOCK_ADDRESS } from "./engine.ts";
import type { Sandbox } from "./sandbox.ts";

type Sites = Record<string, (request: Request, url: URL) => Response | Promise<Response>>;

/** A company proxy in the sealed engine's network. It answers for `sites` itself, under an authority of its own. */
export async function interceptingProxy(
  sandbox: Sandbox,
  sites: Sites,
  { host = MOCK_ADDRESS, login = "", engine = undefined } = {},
) {
  const { tls, authority, authorityPath } = await issueCertificate(sandbox, Object.keys(sites));
  const seen: string[] = [];
  const answer = (request: Request) => {
    const url = new URL(request.url);
    seen.push(url.href);
    return sites[url.hostname]?.(request, url) ?? new Response(null, { status: 502 });
  };
  const [secure, plain] = [tls, undefined].map((tls) =>
    Bun.serve({ hostname: "127.0.0.1", port: 0, tls, fetch: answer }),
  );
  const server = createServer((client) => {
    client
      .on("error", () => {})
      .once("data", (head) => {
        if (login && !head.includes(`Basic ${btoa(login)}`)) {
          return client.end(
            'HTTP/1.1 407 Sign in\r\nProxy-Authenticate: Basic realm="mock"\r\nConnection: close\r\nContent-Length: 0\r\n\r\n',
          );
        }
        const tunnel = head.toString().startsWith("CONNECT");
        const site = connect((tunnel ? secure : plain).port, "127.0.0.1").on("error", () => client.destroy());
        if (tunnel) client.write("HTTP/1.1 200 OK\r\n\r\n");
        else site.write(head);
        client.pipe(site).pipe(client);
      });
  });
  await once(
    inSealedNetwork(() => server.listen(0, host), engine),
    "listening",
  );
  sandbox.defer(() => Promise.all([server.unref().close(), secure.stop(true), plain.stop(true)]));
  const url = `http://${login && `${login.split(":").map(encodeURIComponent).join(":")}@`}${host}:${(server.address() as AddressInfo).port}`;
  return { url, seen, authority, authorityPath };
}
