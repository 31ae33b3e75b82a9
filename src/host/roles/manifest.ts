import * as v from "valibot";
import { AGENT_NAMES, type AgentName } from "../../shared/agents/registry.ts";
import { RoleRequestsSchema } from "../config/docker.ts";
import { EnvName, EnvText } from "../config/env-schema.ts";
import { choice, flag, list, map, parsed, relativePath, section, string, table, text } from "../config/fields.ts";
import { LACKED_AGENT } from "../config/schema.ts";
import type { TomlFormat } from "../config/toml.ts";
import { envProblems } from "./env-order.ts";

export const MANIFEST_FILE = "jackin.role.toml";

/** These end up as arguments of other programs, where they must not pass for flags. */
const argument = v.pipe(text, v.regex(/^[^-\x00-\x1f][^\x00-\x1f]*$/, "cannot start with - or hold a line break"));
const model = v.optional(argument);
const hook = v.optional(relativePath);

const ManifestSchema = table({
  version: v.optional(string),
  dockerfile: relativePath,
  published_image: v.optional(v.pipe(text, v.regex(/^\w[\w.:/@-]*$/, "must be an image reference"))),
  agents: v.pipe(
    v.optional(v.array(choice(AGENT_NAMES), "must be a list in square brackets"), ["claude"]),
    v.nonEmpty("must name at least one agent that this jackin supports"),
    v.transform((agents) => [...new Set(agents)]),
  ),
  identity: section({ name: v.optional(text) }),
  claude: section({
    model,
    plugins: list(v.pipe(text, v.regex(/^\w[\w.-]*@\w[\w.-]*$/, "must look like plugin@marketplace"))),
    marketplaces: list(table({ source: argument, sparse: list(argument) })),
  }),
  codex: section({ model }),
  amp: section({}),
  kimi: section({ model }),
  opencode: section({ model: v.optional(v.pipe(argument, v.regex(/.\/./, "must look like provider/model"))) }),
  hooks: section({ setup_once: hook, source: hook, preflight: hook }),
  docker: RoleRequestsSchema,
  env: map(
    EnvName,
    table({
      default: v.optional(EnvText),
      interactive: v.optional(flag, false),
      skippable: v.optional(flag, false),
      prompt: v.optional(text),
      options: list(EnvText),
      depends_on: list(parsed((typed) => /^env\.(\w+)$/.exec(typed)?.[1], 'must look like "env.NAME"')),
    }),
  ),
});

/** `jackin.role.toml` with its defaults. Paths are relative to the role's folder; `depends_on` holds bare names. */
export type RoleManifest = v.InferOutput<typeof ManifestSchema>;

export const MANIFEST_FORMAT: TomlFormat<RoleManifest> = {
  code: "bad-role",
  version: 6,
  schema: ManifestSchema,
  ignores: ({ path }) =>
    path.length <= 2 && (path[0] === LACKED_AGENT || (path[1] === "providers" && path[0] !== "amp")),
  check: ({ env }) => envProblems(env),
};

export function builtinManifest(): RoleManifest {
  return v.parse(ManifestSchema, {
    dockerfile: "Dockerfile",
    agents: [...AGENT_NAMES],
    identity: { name: "Agent Smith" },
  });
}

/** The model that the role picks for each agent that has one. */
export function roleModels(manifest: RoleManifest): Partial<Record<AgentName, string>> {
  return Object.fromEntries(
    manifest.agents.flatMap((agent) => {
      const { model }: { model?: string | undefined } = manifest[agent];
      return model ? [[agent, model]] : [];
    }),
  );
}
