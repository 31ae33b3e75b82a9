import { basename } from "node:path";
import * as v from "valibot";
import { cleanLine } from "../../shared/text.ts";
import { EnvName, EnvText } from "../config/env-schema.ts";
import { badDevcontainer, type Devcontainer, type Settings } from "./file.ts";

export interface Recipe {
  dockerfile: string;
  args: Record<string, string>;
  /** Programs with their arguments, which set up a new container. */
  setup: string[][];
}

/** Each would act on the host, or widen what the container may do. */
const REFUSED = "initializeCommand mounts workspaceMount runArgs privileged capAdd securityOpt appPort forwardPorts";
const UNSUPPORTED = "features postStartCommand postAttachCommand";

const VARIABLE = /(\$\{[^{}]*\})/;

function isSet(value: unknown): boolean {
  return typeof value === "object" && value !== null ? Object.keys(value).length > 0 : Boolean(value);
}

/** What the file asks for and does not get. */
function ignoredKeys(settings: Settings): string[] {
  return [
    ...`${REFUSED} ${UNSUPPORTED}`.split(" ").filter((key) => isSet(settings[key])),
    ...(isSet(settings.build.options) ? ["build.options"] : []),
  ];
}

function commandsOf(commands: Settings["postCreateCommand"]): (string | string[])[] {
  if (!commands) return [];
  return typeof commands === "string" || Array.isArray(commands) ? [commands] : Object.values(commands);
}

/** `workdir` is where the project is in the container. Nothing of the host's environment gets into the result. */
export function recipeOf(
  { path, settings, build }: Devcontainer,
  workdir: string,
): { recipe: Recipe; ignored: string[] } {
  const ignored = ignoredKeys(settings);
  // `literal` quotes all but a reference to one of the container's variables.
  const expand = (text: string, literal = (part: string): string => part): string =>
    text
      .split(VARIABLE)
      .map((part) => {
        const [, scope, name, fallback] = /^\$\{(\w+)(?::(\w+)(?::(.*))?)?\}$/.exec(part) ?? [];
        if (scope === "containerEnv" && name) return fallback ? `\${${name}:-${literal(fallback)}}` : `\${${name}}`;
        if (scope === "localEnv" || scope === "env") {
          ignored.push(part);
          return literal(fallback ?? "");
        }
        const folder = /^(?:local|container)WorkspaceFolder(Basename)?$/.exec(scope ?? "");
        return literal(folder ? (folder[1] ? basename(workdir) : workdir) : part);
      })
      .join("");
  const checked = (key: string, typed: string): string => {
    const value = expand(typed);
    if (/^\w[\w.:/@-]*$/.test(value)) return value;
    throw badDevcontainer(path, `has "${value}" as its ${key}, which is not a name`, "Correct that value.");
  };

  const { image = "", build: options, containerEnv, remoteEnv } = settings;
  const lines = build ? [build.text] : [`FROM ${checked("image", image)}`];
  if (build && options.target) lines.push(`FROM ${checked("build.target", options.target)}`);
  // As the image's own variables, so that they can extend its PATH, and the operator's still win.
  for (const [name, value] of [...Object.entries(containerEnv), ...Object.entries(remoteEnv)]) {
    const quoted = expand(value ?? "", (part) => part.replace(/["$\\]/g, "\\$&"));
    if (!/^\w+$/.test(name) || !v.is(EnvName, name) || !v.is(EnvText, quoted)) ignored.push(`the variable ${name}`);
    else if (value !== null) lines.push(`ENV ${name}="${quoted}"`);
  }
  const args = Object.entries(options.args).map(([name, value]) => [checked("build.args", name), expand(value ?? "")]);
  const setup = [settings.onCreateCommand, settings.updateContentCommand, settings.postCreateCommand]
    .flatMap(commandsOf)
    .filter((command) => command.length > 0)
    .map((command) =>
      typeof command === "string" ? ["/bin/sh", "-c", expand(command)] : command.map((word) => expand(word)),
    );
  return {
    recipe: { dockerfile: `${lines.join("\n")}\n`, args: Object.fromEntries(args), setup },
    ignored: [...new Set(ignored)].map((what) => cleanLine(what, 60)),
  };
}
