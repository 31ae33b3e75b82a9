import { mkdirSync } from "node:fs";
import { basename, join } from "node:path";
import { AUTHORITIES } from "../../shared/container/authorities.ts";
import { writeAtomic } from "../../shared/files.ts";
import type { Stage } from "../cockpit/progress.ts";
import { type Additions, mergeAdditions } from "../engine/additions.ts";
import { gatewayAddress } from "../network/store.ts";
import type { Launch } from "../operations/launch/launch.ts";
import { authorityVariables, readAuthorities } from "./authorities.ts";
import { needsGateway } from "./gateway.ts";
import { type Proxies, proxyUrls, proxyVariables, readProxies } from "./upstream.ts";

const OWN_LOOPBACK = ["localhost", "127.0.0.1", "::1"];

/** For a container on an open network. */
export function containerProxyVariables(proxies: Proxies, gateway: string): Record<string, string> {
  if (!needsGateway(proxies)) return {};
  const { httpsProxy, httpProxy } = proxies;
  const variables = proxyVariables({
    httpsProxy: httpsProxy && gateway,
    httpProxy: httpProxy && gateway,
    noProxy: OWN_LOOPBACK,
  });
  return { ...variables, NODE_USE_ENV_PROXY: "1" };
}

/** `env` without a proxy that only the role names: the gateway would dial it, past the allowlist and into the host. */
export function withoutRoleProxy(
  env: Record<string, string>,
  operator: Record<string, string>,
  warn: (text: string) => void,
): Record<string, string> {
  const names = Object.keys(env).filter((name) => /^https?_proxy$/i.test(name) && !Object.hasOwn(operator, name));
  if (names.length > 0)
    warn(`This role sets ${names.join(", ")}. Only your environment or configuration names a proxy.`);
  return Object.fromEntries(Object.entries(env).filter(([name]) => !names.includes(name)));
}

function offerAuthorities({ folders, env: configured }: Launch, stage: Stage): Additions {
  const extra = readAuthorities(process.env, { warn: (text) => stage.warn(text) });
  if (!extra) return {};
  const source = join(folders.root, "authorities");
  mkdirSync(source, { recursive: true, mode: 0o755 });
  const options = { mode: 0o644, durable: false };
  writeAtomic(join(source, basename(AUTHORITIES.extra)), extra, options);
  // Debian's wget reads no variable for this.
  writeAtomic(join(source, "wgetrc"), `ca_certificate = ${AUTHORITIES.bundle}\n`, options);
  const variables = {
    ...authorityVariables(AUTHORITIES.bundle, AUTHORITIES.extra),
    SYSTEM_WGETRC: `${AUTHORITIES.folder}/wgetrc`,
  };
  return {
    mounts: [{ kind: "bind", source, target: AUTHORITIES.folder, readonly: true }],
    env: Object.fromEntries(Object.entries(variables).filter(([name]) => !(name in configured))),
  };
}

/** The host's proxy and authorities, for the panes and the sidecar. A closed network has its own proxy variables. */
export async function prepareProxies(launch: Launch, stage: Stage): Promise<Additions> {
  const { env, profile, instance } = launch;
  const proxies = readProxies(process.env, env);
  const [first] = proxyUrls(proxies);
  if (first) stage.update(first.host);
  const variables =
    profile.network === "open" ? containerProxyVariables(proxies, gatewayAddress(instance.container)) : {};
  return mergeAdditions({ env: variables }, offerAuthorities(launch, stage));
}
