import * as v from "valibot";
import { jsonText } from "../json.ts";

export const GATEWAY = {
  port: 3128,
  /** Read-only, and in the gateway's container alone. */
  config: "/jackin/gateway-config",
  /** One folder per agent, shared by gateways and by no role container. */
  logins: "/jackin/logins",
  /** A volume that the role container mounts read-only. */
  sockets: "/jackin/gateway",
} as const;

/** In a role container that has a gateway: its address. */
export const GATEWAY_VARIABLE = "JACKIN_GATEWAY";

export const PLACEHOLDER_MARK = "jackin_placeholder_";

export function isPlaceholder(value: string | undefined): boolean {
  return value?.includes(PLACEHOLDER_MARK) ?? false;
}

/** Takes HTTP as the port does, from clients such as `gh` that can be given only a socket. */
export const HTTP_SOCKET = "http.sock";
/** Sends a `Decision` line for each denial. */
export const EVENTS_SOCKET = "events.sock";

const GuardedSecret = v.object({
  /** What the role container holds in its place. */
  placeholder: v.pipe(v.string(), v.minLength(24)),
  /** `https://api.example.com`. No other server is sent it. */
  origins: v.array(v.string()),
  /** Added to each request that is given the secret. */
  headers: v.optional(v.record(v.string(), v.pipe(v.string(), v.regex(/^[\x20-\x7e]*$/)))),
  /** The secret, or the agent whose shared login holds it. */
  source: v.union([v.object({ value: v.string() }), v.object({ login: v.string() })]),
});
export type GuardedSecret = v.InferOutput<typeof GuardedSecret>;

export const Upstream = v.object({
  httpsProxy: v.optional(v.string()),
  httpProxy: v.optional(v.string()),
  noProxy: v.array(v.string()),
  /** PEM, trusted beside the usual roots. */
  authorities: v.optional(v.string()),
  /** For a proxy on the host's loopback: the gateway's own port that stands for it. */
  relays: v.optional(v.array(v.object({ port: v.number(), hostPort: v.number() }))),
});
export type Upstream = v.InferOutput<typeof Upstream>;

const Settings = v.object({
  network: v.picklist(["open", "allowlist", "none"]),
  /** From the configuration, the agent and the credentials. */
  allow: v.array(v.string()),
  /** No name may lead to these. */
  hostAddresses: v.array(v.string()),
  secrets: v.array(GuardedSecret),
  upstream: Upstream,
});
export type GatewaySettings = v.InferOutput<typeof Settings>;

/** Written anew at each launch. */
export const SETTINGS_FILE = "settings.json";
export const SETTINGS_FORMAT = { name: "gateway settings", version: 1, schema: Settings };

const Grants = v.object({ allow: v.array(v.string()), deny: v.array(v.string()) });
export type NetworkGrants = v.InferOutput<typeof Grants>;

/** What the operator has decided for this instance. It outlives a relaunch, and a denial beats any allowance. */
export const GRANTS_FILE = "grants.json";
export const GRANTS_FORMAT = { name: "network grants", version: 1, schema: Grants };

/** One line of the gateway's log. */
export const Decision = v.object({
  at: v.number(),
  target: v.pipe(v.string(), v.regex(/^[\w.:[\]-]{1,300}$/)),
  verdict: v.picklist(["allowed", "unlisted", "denied", "private", "offline"]),
});
export type Decision = v.InferOutput<typeof Decision>;

export const REFUSALS: Record<Exclude<Decision["verdict"], "allowed">, string> = {
  unlisted: "it is not on this instance's allowlist",
  denied: "the operator has denied it",
  private: "it leads to the host or a private address, which only an address rule allows",
  offline: "this instance has no network",
};

export function parseDecision(line: string): Decision | undefined {
  const parsed = v.safeParse(jsonText(Decision), line);
  return parsed.success ? parsed.output : undefined;
}

const SharedLogin = v.object({
  accessToken: v.string(),
  /** Single-use: whoever spends it must hold the lock and store its successor. */
  refreshToken: v.string(),
  /** Milliseconds since the epoch, as is `expires`. */
  issued: v.number(),
  expires: v.number(),
  tokenUrl: v.string(),
  clientId: v.string(),
  /** The agent's login file as it was signed in, without the refresh token. */
  file: v.record(v.string(), v.unknown()),
});
export type SharedLogin = v.InferOutput<typeof SharedLogin>;

export const LOGIN_FILE = "login.json";
export const LOGIN_LOCK = "login.lock";
export const LOGIN_FORMAT = { name: "shared login", version: 1, schema: SharedLogin };
