import type { Endpoint } from "../client/connect.ts";
import { connectEngine } from "../engine/connect.ts";
import type { Engine } from "../engine/engine.ts";
import type { Manifest } from "../instances/manifest.ts";
import { InstanceStore } from "../instances/store.ts";
import type { WorkSite } from "../isolation/site.ts";
import { type Paths, resolvePaths } from "../system/paths.ts";

/** What every operation works on. Opening one does no I/O. */
export interface Host {
  paths: Paths;
  store: InstanceStore;
  engine: Engine;
}

export function openHost(): Host {
  const paths = resolvePaths();
  return { paths, store: new InstanceStore(paths), engine: connectEngine(paths) };
}

export function endpointOf({ engine, store }: Host, { id, container, runtime }: Manifest): Endpoint {
  return { engine, id, container, runFolder: store.folders(id).run, transport: runtime?.transport ?? "exec" };
}

export type Sited = Pick<Manifest, "id" | "container" | "runtime">;

export function siteOf({ engine, paths, store }: Host, { id, container, runtime }: Sited, running = false): WorkSite {
  return { id, container, folders: store.folders(id), paths, engine, runtime, running };
}
