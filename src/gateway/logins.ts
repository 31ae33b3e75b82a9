import * as v from "valibot";
import type { Clock } from "../shared/clock.ts";
import { readStored, writeStored } from "../shared/files.ts";
import { LOGIN_FILE, LOGIN_FORMAT, LOGIN_LOCK, type SharedLogin } from "../shared/gateway/config.ts";
import { Refusal } from "../shared/gateway/refusal.ts";
import { jsonText } from "../shared/json.ts";
import { jwtClaims } from "../shared/jwt.ts";
import { withLock } from "../shared/lock.ts";
import { type Dialer, unreachable } from "./dial.ts";
import { serverOf } from "./request.ts";

const EARLY_MS = 5 * 60_000;
const REFRESH_MS = 30_000;
const DEFAULT_LIFE_SECONDS = 3600;

const Tokens = v.object({
  access_token: v.string(),
  refresh_token: v.nullish(v.string()),
  expires_in: v.nullish(v.number()),
});

function signedOut(agent: string, why: string): Refusal {
  return new Refusal(403, `${why}. Run \`jackin login ${agent}\` on the host; running instances pick it up`);
}

/** Logins that all gateways share. Whichever needs a fresh token first refreshes it, under the store's lock. */
export class Logins {
  constructor(
    private readonly folder: string,
    private readonly clock: Clock,
  ) {}

  async accessToken(agent: string, dialer: Dialer): Promise<string> {
    const file = `${this.folder}/${agent}/${LOGIN_FILE}`;
    const read = (): SharedLogin => {
      const login = readStored(file, LOGIN_FORMAT);
      if (!login) throw signedOut(agent, "the shared login has been removed");
      return login;
    };
    const seen = read();
    if (!this.#isDue(seen)) return seen.accessToken;
    const renew = async (): Promise<string> => {
      const login = read();
      if (!this.#isDue(login)) return login.accessToken;
      try {
        const renewed = await this.#refresh(agent, login, dialer);
        writeStored(file, LOGIN_FORMAT, renewed);
        return renewed.accessToken;
      } catch (error) {
        if (this.clock.wall() < login.expires) return login.accessToken;
        throw unreachable(login.tokenUrl, error);
      }
    };
    return withLock(`${this.folder}/${agent}/${LOGIN_LOCK}`, renew, { timeoutMs: 2 * REFRESH_MS });
  }

  #isDue({ issued, expires }: SharedLogin): boolean {
    return this.clock.wall() >= expires - Math.min(EARLY_MS, (expires - issued) / 4);
  }

  async #refresh(agent: string, login: SharedLogin, dialer: Dialer): Promise<SharedLogin> {
    const server = serverOf(new URL(login.tokenUrl).origin);
    const response = await fetch(login.tokenUrl, {
      method: "POST",
      headers: { "content-type": "application/json" },
      body: JSON.stringify({
        grant_type: "refresh_token",
        client_id: login.clientId,
        refresh_token: login.refreshToken,
      }),
      redirect: "error",
      keepalive: false,
      proxy: server && dialer.proxyFor(server, !server.secure)?.href,
      tls: { ca: dialer.authorities },
      signal: AbortSignal.timeout(REFRESH_MS),
    });
    if (response.status === 400 || response.status === 401)
      throw signedOut(agent, "the shared login has expired or was revoked");
    const tokens = v.safeParse(jsonText(Tokens), await response.text());
    if (!response.ok || !tokens.success)
      throw new Refusal(502, `the login could not be renewed (status ${response.status})`);
    const { access_token: accessToken, refresh_token: refreshToken, expires_in: life } = tokens.output;
    const issued = this.clock.wall();
    const expires = life
      ? issued + life * 1000
      : (jwtClaims(accessToken)?.exp ?? issued / 1000 + DEFAULT_LIFE_SECONDS) * 1000;
    return { ...login, accessToken, refreshToken: refreshToken ?? login.refreshToken, issued, expires };
  }
}
