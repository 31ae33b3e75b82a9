import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { readText } from "../../shared/files.ts";
import { trustedBundleFile } from "../proxies/authorities.ts";
import { assertPasswordStaysOut, lendAuthorities } from "../proxies/build.ts";
import { relayToProxy } from "../proxies/relay.ts";
import {
  loopbackPorts,
  moveLoopback,
  type Proxies,
  proxyVariables,
  readProxies,
  VIRTUAL_HOST,
} from "../proxies/upstream.ts";
import type { BuildOptions } from "./engine.ts";
import { howToLend, type Tool } from "./tool.ts";

/** How a build's steps get out of a company's network. */
export interface BuildAccess {
  flags: string[];
  env: Record<string, string>;
  dockerfile?: string | undefined;
  /** What the build had to do without, as the fix for a failure that matches. */
  lacks: { failure: RegExp; fix: string }[];
}

export interface BuildSite {
  tool: Tool;
  virtual: boolean;
  /** The host's address on the network of builds, if it has one. */
  bridgeAddress(): Promise<string | undefined>;
}

export const OFFLINE = /temporary failure resolving|could not (?:resolve|connect)|no such host|dial tcp|i\/o timeout/i;
export const UNTRUSTED =
  /certificate (?:problem|verif)|x509:|self.signed|local issuer|unable to verify|is not trusted/i;

/** Nothing if the engine's builds have no way to the host. The listeners last as long as `cleanup`. */
async function reachable(proxies: Proxies, site: BuildSite, cleanup: DisposableStack): Promise<Proxies | undefined> {
  const ports = loopbackPorts(proxies);
  if (ports.length === 0) return proxies;
  if (site.virtual) return moveLoopback(proxies, (port) => `${VIRTUAL_HOST}:${port}`);
  const hostname = await site.bridgeAddress();
  if (!hostname) return undefined;
  const listeners = new Map(ports.map((port) => [port, relayToProxy({ hostname, port: 0 }, port)]));
  for (const { stop } of listeners.values()) cleanup.defer(stop);
  return moveLoopback(proxies, (port) => `${hostname}:${listeners.get(port)?.port}`);
}

async function addProxies(
  access: BuildAccess,
  dockerfile: string,
  site: BuildSite,
  cleanup: DisposableStack,
): Promise<void> {
  const own = readProxies(process.env);
  assertPasswordStaysOut(dockerfile, own);
  const proxies = await reachable(own, site, cleanup);
  if (!proxies) {
    const fix =
      "Builds on this engine cannot reach a proxy on the loopback. Name it by another address of this machine.";
    access.lacks.push({ failure: OFFLINE, fix });
    return;
  }
  const steps = proxyVariables(proxies);
  // The CLI itself reads the upper-case names first, and needs the address that works on the host.
  const forCli = Object.entries(proxyVariables(own)).filter(([name]) => name === name.toUpperCase());
  Object.assign(access.env, steps, Object.fromEntries(forCli));
  // With no value, the CLI takes it from its environment, so no password is in argv.
  for (const [name, value] of Object.entries(steps)) {
    if (access.env[name] === value) access.flags.push(`--build-arg=${name}`);
  }
}

/** `scratch` is a folder for a changed Dockerfile. */
export async function prepareAccess(
  options: BuildOptions,
  site: BuildSite,
  scratch: string,
  cleanup: DisposableStack,
): Promise<BuildAccess> {
  const access: BuildAccess = { flags: [], env: {}, dockerfile: options.dockerfile, lacks: [] };
  if (options.offline) return access;
  const path = options.dockerfile ?? join(options.context, "Dockerfile");
  const dockerfile = readText(path) ?? "";
  await addProxies(access, dockerfile, site, cleanup);
  const bundle = trustedBundleFile(process.env);
  if (!bundle) return access;
  const how = await howToLend(site.tool);
  if (!how) {
    const fix =
      "Only BuildKit can lend a build your certificate authorities. Install Docker's buildx plugin, and unset DOCKER_BUILDKIT.";
    access.lacks.push({ failure: UNTRUSTED, fix });
    return access;
  }
  const lent = lendAuthorities(dockerfile, bundle, how);
  access.dockerfile = join(scratch, "Dockerfile");
  writeFileSync(access.dockerfile, lent.dockerfile);
  const ignore = readText(`${path}.dockerignore`);
  if (ignore) writeFileSync(`${access.dockerfile}.dockerignore`, ignore);
  access.flags.push(lent.flag);
  access.env.DOCKER_BUILDKIT = "1";
  return access;
}
