import type { Engine, Resource } from "./engine.ts";
import { LABEL, type Labels } from "./spec.ts";

function list(engine: Engine, labels?: Labels): Promise<[Resource[], Resource[], Resource[]]> {
  return Promise.all([engine.listContainers(labels), engine.listNetworks(labels), engine.listVolumes(labels)]);
}

/** The IDs of the instances that have a container, network or volume. */
export async function instancesWithResources(engine: Engine): Promise<Set<string>> {
  return new Set((await list(engine)).flat().flatMap((resource) => resource.labels[LABEL.instance] ?? []));
}

/** Removes every container, network and volume that carries the instance's label. */
export async function removeInstanceResources(engine: Engine, instanceId: string): Promise<void> {
  const [containers, networks, volumes] = await list(engine, { [LABEL.instance]: instanceId });
  await Promise.all(containers.map(({ name }) => engine.removeContainer(name)));
  await Promise.all([
    ...networks.map(({ name }) => engine.removeNetwork(name)),
    ...volumes.map(({ name }) => engine.removeVolume(name)),
  ]);
}
