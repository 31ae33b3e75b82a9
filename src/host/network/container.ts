import Dockerfile from "../../../container/gateway/Dockerfile" with { type: "text" };
import { GATEWAY } from "../../shared/gateway/config.ts";
import type { Stage } from "../cockpit/progress.ts";
import type { Engine } from "../engine/engine.ts";
import { type ContainerSpec, LABEL, type Mount } from "../engine/spec.ts";
import { Builder } from "../images/builder.ts";
import { capsuleCommand } from "../images/capsule.ts";
import { BASE, DEBIAN, imageTag } from "../images/recipe.ts";
import { embeddedCapsule } from "../system/embedded.ts";
import type { Paths } from "../system/paths.ts";
import { gatewayName, loginFolder } from "./store.ts";

export interface GatewayRequest {
  engine: Engine;
  paths: Paths;
  instanceId: string;
  /** The role container's name. */
  container: string;
  network: string;
  /** That network has no route out, so the gateway gets a second one that has. */
  bridging: boolean;
  configFolder: string;
  /** The agents whose shared logins it refreshes. */
  logins: readonly string[];
}

const LIMITS = { memoryBytes: 512 * 2 ** 20, pids: 128 };

async function ensureGatewayImage({ engine, paths }: GatewayRequest, stage: Stage): Promise<string> {
  const capsule = embeddedCapsule((await engine.info()).arch);
  const tag = imageTag("gateway", [capsule.sha256, Dockerfile]);
  await new Builder(engine, paths, stage).ensure(tag, async (build) => {
    stage.update("building its image");
    const args = { DEBIAN: (await engine.inspectImage(BASE.tag)) ? BASE.tag : DEBIAN };
    await build({ Dockerfile, "jackin-capsule": await capsule.bytes() }, () => ({ args, offline: true }));
  });
  return tag;
}

/** Starts an instance's gateway afresh, and gives the mount through which the role container reaches its sockets. */
export async function startGateway(request: GatewayRequest, stage: Stage): Promise<Mount> {
  const { engine, paths, bridging } = request;
  const name = gatewayName(request.container);
  const labels = { [LABEL.instance]: request.instanceId };
  const sockets: Mount = { kind: "volume", name: `${name}-sockets`, target: GATEWAY.sockets };
  const outside = `${name}-net`;
  const [image, { operator, enforces }] = await Promise.all([
    ensureGatewayImage(request, stage),
    engine.info(),
    engine.createVolume(`${name}-sockets`, labels),
    engine.removeContainer(name),
    bridging && engine.createNetwork(outside, { labels }),
  ]);
  const logins = request.logins.map(
    (agent): Mount => ({ kind: "bind", source: loginFolder(paths, agent), target: `${GATEWAY.logins}/${agent}` }),
  );
  const spec: ContainerSpec = {
    name,
    image,
    command: capsuleCommand("gateway"),
    user: operator,
    network: bridging ? outside : request.network,
    labels: { ...labels, [LABEL.kind]: "gateway" },
    mounts: [
      { kind: "bind", source: request.configFolder, target: GATEWAY.config, readonly: true },
      sockets,
      ...logins,
    ],
    security: { capabilities: [], readonlyRoot: true },
    limits: enforces.memory && enforces.pids ? LIMITS : {},
    restarts: true,
  };
  await engine.createContainer(spec);
  if (bridging) await engine.joinNetwork(name, request.network);
  await engine.startContainer(name);
  return { ...sockets, readonly: true };
}
