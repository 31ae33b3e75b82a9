import { type AddressInfo, connect, createServer } from "node:net";
import { issueCertificate } from "./certificates.ts";
import { inSealedNetwork, MOCK_ADDRESS, PrivateEngine } from "./engine.ts";
import { MockModel } from "./mock-model.ts";
import type { Sandbox } from "./sandbox.ts";

const NAMES = ["api.anthropic.com", "platform.claude.com", "console.anthropic.com", "auth.openai.com", "chatgpt.com"];

export const CLAUDE_TOKEN = `sk-ant-oat01-${"made_up-Token0123456789".repeat(4)}AA`;

function jwt(claims: object): string {
  const parts = [{ alg: "RS256" }, claims].map((part) => Buffer.from(JSON.stringify(part)).toString("base64url"));
  return [...parts, crypto.randomUUID().replaceAll("-", "")].join(".");
}

/** OpenAI's issuer. A refresh token works once, and a second use ends the whole chain. */
class Issuer {
  lifeSeconds = 3600;
  refreshes = 0;
  reuses = 0;
  readonly issued: string[] = [];
  readonly #expiries = new Map<string, number>();
  #refreshToken: string | undefined;

  accepts(token: string): boolean {
    return Date.now() < (this.#expiries.get(token) ?? 0);
  }

  answer({ grant_type: grant, refresh_token: given }: Record<string, string>): Response {
    if (grant === "refresh_token" && given === this.#refreshToken) this.refreshes++;
    else if (grant !== "authorization_code") {
      if (grant === "refresh_token") {
        this.reuses++;
        this.#refreshToken = undefined;
      }
      return Response.json({ error: "invalid_grant" }, { status: 400 });
    }
    const exp = Math.ceil(Date.now() / 1000) + this.lifeSeconds;
    const account = { "https://api.openai.com/auth": { chatgpt_account_id: "account-1", chatgpt_plan_type: "pro" } };
    const tokens = {
      access_token: jwt({ exp, ...account }),
      id_token: jwt({ exp, email: "dana@example.test", ...account }),
      refresh_token: `refresh-${crypto.randomUUID()}`,
    };
    this.#refreshToken = tokens.refresh_token;
    this.#expiries.set(tokens.access_token, exp * 1000);
    this.issued.push(...Object.values(tokens));
    return Response.json(tokens);
  }
}

/**
 * Anthropic's and OpenAI's issuers and models under their real names, behind a proxy in the sealed network that the
 * sandbox's environment names. `sealed` makes a command run on the host with no other route.
 */
export async function mockAccounts(sandbox: Sandbox) {
  const { tls, authorityPath } = await issueCertificate(sandbox, NAMES);
  const model = new MockModel();
  const issuer = new Issuer();
  const claude = { token: CLAUDE_TOKEN };
  const answer = async (request: Request): Promise<Response> => {
    const { hostname, pathname, search } = new URL(request.url);
    if (pathname === "/v1/oauth/token")
      return Response.json({
        access_token: CLAUDE_TOKEN,
        token_type: "Bearer",
        expires_in: 31_536_000,
        scope: "user:inference",
      });
    if (pathname === "/oauth/token") {
      const text = await request.text();
      return issuer.answer(text.startsWith("{") ? JSON.parse(text) : Object.fromEntries(new URLSearchParams(text)));
    }
    const token = request.headers.get("authorization")?.replace("Bearer ", "") ?? "";
    if (hostname === "chatgpt.com" ? !issuer.accepts(token) : token !== claude.token) {
      const error = { type: "authentication_error", message: "OAuth token has expired." };
      return Response.json({ type: "error", error }, { status: 401, headers: { "x-should-retry": "false" } });
    }
    if (request.headers.has("upgrade")) return new Response(null, { status: 426 });
    if (pathname.endsWith("/accounts/check")) {
      const anywhere = { workspace_backend_origin: "NO_CONSTRAINT", account_routing_override: "NO_CONSTRAINT" };
      return Response.json({ accounts: [{ id: "account-1", ...anywhere }] });
    }
    if (pathname === "/backend-api/me") return new Response("signed in");
    return fetch(`http://127.0.0.1:${model.port}${pathname}${search}`, request);
  };
  const web = Bun.serve({ hostname: "127.0.0.1", port: 0, tls, idleTimeout: 0, fetch: answer });
  const proxy = createServer((client) => {
    client.on("error", () => {});
    client.once("data", (head) => {
      if (!NAMES.some((name) => head.includes(`CONNECT ${name}:443`))) return client.end("HTTP/1.1 403 No\r\n\r\n");
      const server = connect(web.port, "127.0.0.1").on("error", () => client.destroy());
      client.write("HTTP/1.1 200 OK\r\n\r\n");
      client.pipe(server).pipe(client);
    });
  });
  await new Promise<void>((resolve) => inSealedNetwork(() => proxy.listen(0, MOCK_ADDRESS, resolve)));
  sandbox.defer(() => Promise.all([proxy.close(), web.stop(true), model[Symbol.asyncDispose]()]));
  Object.assign(sandbox.env, {
    HTTPS_PROXY: `http://${MOCK_ADDRESS}:${(proxy.unref().address() as AddressInfo).port}`,
    NODE_EXTRA_CA_CERTS: authorityPath,
    CODEX_CA_CERTIFICATE: authorityPath,
  });
  const sealed = (...argv: string[]): string[] => ["nsenter", `--net=${new PrivateEngine().namespace}`, ...argv];
  return { model, issuer, claude, sealed };
}
