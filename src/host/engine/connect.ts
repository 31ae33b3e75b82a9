import type { Paths } from "../system/paths.ts";
import { Api } from "./api.ts";
import { DockerEngine } from "./docker.ts";
import { findEndpoint } from "./endpoint.ts";
import type { Engine } from "./engine.ts";
import { homeLabel } from "./labels.ts";

/** The operator's engine. Nothing is sent until the first call. */
export function connectEngine(paths: Paths, env: Record<string, string | undefined> = process.env): Engine {
  return new DockerEngine(new Api(findEndpoint(paths.userHome, env)), homeLabel(paths));
}
