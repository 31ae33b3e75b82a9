import { existsSync, rmSync } from "node:fs";
import { networkInterfaces } from "node:os";
import { AGENTS, isAgentName } from "../../shared/agents/registry.ts";
import { GATEWAY_VARIABLE, type GatewaySettings } from "../../shared/gateway/config.ts";
import type { Stage } from "../cockpit/progress.ts";
import type { Grants } from "../config/docker.ts";
import type { Additions } from "../engine/additions.ts";
import type { Mount } from "../engine/spec.ts";
import type { Manifest } from "../instances/manifest.ts";
import type { Host } from "../operations/host.ts";
import { networkName } from "../operations/launch/launch.ts";
import { needsGateway, seenFromGateway, startProxyRelays } from "../proxies/gateway.ts";
import { readProxies, readUpstream } from "../proxies/upstream.ts";
import { Guard } from "./guard.ts";
import { GatewayStore, type GatewaySummary, gatewayAddress, gatewayName } from "./store.ts";

type Network = GatewaySettings["network"];

function variables(container: string, { network, allow }: GatewaySettings): Record<string, string> {
  const address = gatewayAddress(container);
  const env = { [GATEWAY_VARIABLE]: address, NO_PROXY: `${gatewayName(container)},localhost,127.0.0.1,::1` };
  if (network === "open") return env;
  return {
    ...env,
    ...Object.fromEntries(["HTTP_PROXY", "HTTPS_PROXY", "http_proxy", "https_proxy"].map((name) => [name, address])),
    NODE_USE_ENV_PROXY: "1",
    JACKIN_ALLOWED_HOSTS: network === "none" ? "" : allow.join(","),
    JACKIN_NETWORK_ENFORCEMENT: "full",
  };
}

function loginsOf({ secrets }: GatewaySettings): string[] {
  return [...new Set(secrets.flatMap(({ source }) => ("login" in source ? source.login : [])))];
}

/** An instance's gateway. Credentials pass through `guard` first; `start` or `renew` then acts on what it kept. */
export class InstanceGateway {
  readonly guard: Guard;
  readonly #store: GatewayStore;
  readonly #before: GatewaySummary;

  constructor(
    private readonly host: Host,
    private readonly instance: Manifest,
    private readonly grants: Grants,
    /** The configured variables, which may name another proxy than the environment does. */
    private readonly env: Record<string, string>,
  ) {
    this.#store = new GatewayStore(host.store.folders(instance.id));
    this.#before = this.#store.summary() ?? { seed: crypto.randomUUID(), network: "open", guarded: [], exposed: [] };
    const inside = grants.secrets === "inside";
    this.guard = new Guard({ address: gatewayAddress(instance.container), seed: this.#before.seed, inside });
  }

  /** At a launch. With no secret to hold and an open network, it starts none. */
  async start(network: Network, stage: Stage): Promise<Additions> {
    const { container } = this.instance;
    this.#record({ ...this.#before, network, guarded: [], exposed: [] }, stage);
    if (this.guard.guarded.length === 0 && network === "open" && !needsGateway(readProxies(process.env, this.env))) {
      if (!existsSync(this.#store.folder)) return {};
      await this.host.engine.removeContainer(gatewayName(container));
      rmSync(this.#store.folder, { recursive: true });
      return {};
    }
    const settings = await this.#settings(network);
    this.#store.saveSettings(settings);
    return { mounts: [await this.#run(settings, stage)], env: variables(container, settings) };
  }

  /** For a running instance. A renewed secret keeps its placeholder, so agents that already run get it too. */
  async renew(stage: Stage): Promise<void> {
    const fresh = this.guard.guarded;
    this.#record(this.#before, stage);
    if (fresh.length === 0) return;
    const old = this.#store.settings();
    const kept = (old?.secrets ?? []).filter(
      (secret) => !fresh.some(({ placeholder }) => placeholder === secret.placeholder),
    );
    const settings = { ...(old ?? (await this.#settings(this.#before.network))), secrets: [...kept, ...fresh] };
    this.#store.saveSettings(settings);
    const running =
      (await this.host.engine.inspectContainer(gatewayName(this.instance.container)))?.state === "running";
    if (!old || !running || loginsOf(settings).length > loginsOf(old).length) await this.#run(settings, stage);
  }

  #record(earlier: GatewaySummary, stage: Stage): void {
    const { guardedNames, exposed } = this.guard;
    const list = (names: Set<string>): string => [...names].join(", ");
    if (guardedNames.size > 0)
      stage.notice(`The gateway holds ${list(guardedNames)}; the container gets placeholders.`);
    if (exposed.size > 0) stage.notice(`Inside the container, where the agent can read it: ${list(exposed)}.`);
    const summary = {
      ...earlier,
      guarded: [...new Set([...earlier.guarded, ...guardedNames])],
      exposed: [...new Set([...earlier.exposed, ...exposed])],
    };
    if (!Bun.deepEquals(summary, this.#before)) this.#store.saveSummary(summary);
  }

  async #settings(network: Network): Promise<GatewaySettings> {
    const { agent } = this.instance;
    return {
      network,
      allow: [...this.grants.allowed_hosts, ...(agent && isAgentName(agent) ? AGENTS[agent].hosts : [])],
      hostAddresses: Object.values(networkInterfaces()).flatMap((list) => list?.map(({ address }) => address) ?? []),
      secrets: this.guard.guarded,
      upstream: seenFromGateway(readUpstream(process.env, this.env), (await this.host.engine.info()).virtual),
    };
  }

  async #run(settings: GatewaySettings, stage: Stage): Promise<Mount> {
    const { id, container } = this.instance;
    stage.update("starting the gateway");
    startProxyRelays(id, settings.upstream);
    const request = {
      ...this.host,
      instanceId: id,
      container,
      network: networkName(container),
      bridging: settings.network === "allowlist",
      configFolder: this.#store.folder,
      logins: loginsOf(settings),
    };
    return (await import("./container.ts")).startGateway(request, stage);
  }
}
