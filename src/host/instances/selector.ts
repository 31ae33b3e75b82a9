import { usageError } from "../../shared/errors.ts";
import { isWithin } from "../../shared/paths.ts";
import { cleanLine } from "../../shared/text.ts";
import type { Manifest } from "./manifest.ts";
import { INSTANCE_ID, idInName } from "./names.ts";

type Selector =
  | { kind: "container"; text: string; id: string | undefined }
  /** Eight letters can be an ID or a role; `id` is tried first. */
  | { kind: "name"; text: string; id: string | undefined };

export function parseSelector(typed: string): Selector {
  const text = typed.trim().toLowerCase();
  if (/^jk-[a-z0-9_-]+$/.test(text)) return { kind: "container", text, id: idInName(text) };
  if (/^[a-z0-9-]+(\/[a-z0-9-]+)?$/.test(text)) {
    return { kind: "name", text, id: INSTANCE_ID.test(text) ? text : undefined };
  }
  throw usageError(
    `"${cleanLine(typed, 80)}" is not a selector.`,
    "Give an instance ID (k7p9m2xq), a container name (jk-k7p9m2xq-agentsmith) or a role (agent-smith).",
  );
}

/** The instances of `workspaces`, and those whose project holds `directory`; where projects nest, the innermost. */
export function instancesAt(
  instances: readonly Manifest[],
  directory: string,
  workspaces: readonly string[],
): Manifest[] {
  const around = instances.filter((instance) => isWithin(directory, instance.directory));
  const depth = Math.max(...around.map((instance) => instance.directory.length));
  return instances.filter(
    (instance) =>
      workspaces.includes(instance.workspace ?? "") ||
      (around.includes(instance) && instance.directory.length === depth),
  );
}
