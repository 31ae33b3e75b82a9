import * as v from "valibot";
import { CONTAINER } from "./paths.ts";

/** The project's downloads, in a volume that all of its instances mount. */
export const TOOL_CACHE = "/jackin/cache";

/** On PATH. Each starts the version of its tool that the current folder asks for. */
export const SHIMS = `${CONTAINER.run}/shims`;

/** What the set-up commands printed. */
export const SETUP_LOG = `${CONTAINER.run}/setup.log`;

/** Is there until the set-up commands have ended. The entrypoint looks for it. */
export const SETUP_DUE = `${CONTAINER.run}/setup.due`;

const Plan = v.object({
  /** Where the volumes are mounted. The engine makes them root's. */
  volumes: v.array(v.string()),
  /** Programs with their arguments, to run in the workdir once for each container. */
  setup: v.array(v.array(v.string())),
});

/** What the host asks the container to do for the project's tools. */
export const TOOLS_FORMAT = { name: "tools plan", version: 1, schema: Plan };

export function toolsPlanPath(configFolder: string): string {
  return `${configFolder}/tools.json`;
}
