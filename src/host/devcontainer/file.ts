import { readdirSync } from "node:fs";
import { dirname, isAbsolute, join } from "node:path";
import * as v from "valibot";
import { JackinError, messageOf } from "../../shared/errors.ts";
import { cleanLine } from "../../shared/text.ts";
import { inspectUntrusted, isPlainFolder, readUntrusted } from "../untrusted/files.ts";

const MAX_BYTES = 2 ** 20;

const Command = v.union([v.string(), v.array(v.string())]);
const Commands = v.nullish(
  v.union([Command, v.record(v.string(), Command)], "must be text, a list or a table of them"),
);
const Variables = v.optional(v.record(v.string(), v.nullable(v.string("must be text"))), {});
const Text = v.optional(v.pipe(v.string("must be text"), v.trim()));

const Schema = v.looseObject(
  {
    name: Text,
    image: Text,
    build: v.optional(v.looseObject({ dockerfile: Text, context: Text, target: Text, args: Variables }), {}),
    dockerFile: Text,
    context: Text,
    containerEnv: Variables,
    remoteEnv: Variables,
    onCreateCommand: Commands,
    updateContentCommand: Commands,
    postCreateCommand: Commands,
  },
  "must be an object",
);

export type Settings = v.InferOutput<typeof Schema>;

/** Paths are relative to the project. */
export interface Devcontainer {
  path: string;
  settings: Settings;
  build: { dockerfile: string; text: string; context: string } | undefined;
}

export function badDevcontainer(path: string, problem: string, fix: string): JackinError {
  return new JackinError("bad-devcontainer", `${cleanLine(path)} ${cleanLine(problem)}.`, { fix });
}

function locate(root: string): string {
  const exists = (path: string): boolean => inspectUntrusted(root, path, 0).kind !== "missing";
  const usual = [".devcontainer/devcontainer.json", ".devcontainer.json"].find(exists);
  if (usual) return usual;
  const names = isPlainFolder(root, ".devcontainer") ? readdirSync(join(root, ".devcontainer")).sort() : [];
  const [only, ...others] = names.map((name) => `.devcontainer/${name}/devcontainer.json`).filter(exists);
  if (only && others.length === 0) return only;
  if (only) {
    throw badDevcontainer(
      root,
      `has several devcontainers: ${[only, ...others].join(", ")}`,
      "Put the one to use at .devcontainer/devcontainer.json.",
    );
  }
  throw new JackinError(
    "no-devcontainer",
    `${cleanLine(root)} has no .devcontainer/devcontainer.json or .devcontainer.json.`,
    {
      fix: "Add one, as a plain file in a plain folder, or name another role.",
    },
  );
}

function readFile(root: string, path: string): string {
  const text = readUntrusted(root, path, MAX_BYTES);
  if (text !== undefined) return text;
  throw badDevcontainer(
    join(root, path),
    "is missing, is reached through a link, or is over 1 MB",
    "Make it a plain file in the project.",
  );
}

function parse(text: string, shown: string): Settings {
  let data: unknown;
  try {
    data = Bun.JSONC.parse(text);
  } catch (error) {
    throw badDevcontainer(
      shown,
      `is not JSON with comments: ${messageOf(error).replace(/\.$/, "")}`,
      "Correct its syntax.",
    );
  }
  const parsed = v.safeParse(Schema, data);
  if (parsed.success) return parsed.output;
  const [issue] = parsed.issues;
  throw badDevcontainer(
    shown,
    `is wrong at ${v.getDotPath(issue) ?? "its top level"}: it ${issue.message}`,
    "Correct that value.",
  );
}

/** Reads the project's devcontainer.json and its Dockerfile, following no link and leaving `root` for nothing. */
export function readDevcontainer(root: string): Devcontainer {
  const path = locate(root);
  const shown = join(root, path);
  const settings = parse(readFile(root, path), shown);
  const inProject = (key: string, typed: string): string => {
    const relative = join(dirname(path), typed).replace(/\/$/, "");
    if (!isAbsolute(typed) && !typed.includes("${") && !`${relative}/`.startsWith("../")) return relative;
    throw badDevcontainer(
      shown,
      `has a ${key}, ${typed}, that is not a relative path inside the project`,
      "A devcontainer gets no other files of this machine.",
    );
  };
  const named = settings.build.dockerfile ?? settings.dockerFile;
  if (named) {
    const dockerfile = inProject("dockerfile", named);
    const context = inProject("context", settings.build.context ?? settings.context ?? ".");
    return { path, settings, build: { dockerfile, text: readFile(root, dockerfile), context } };
  }
  if (settings.image) return { path, settings, build: undefined };
  throw "dockerComposeFile" in settings
    ? badDevcontainer(
        shown,
        "uses Docker Compose, which cannot be a role",
        "Use `jackin load --docker`, and run Compose inside.",
      )
    : badDevcontainer(shown, "has neither image nor build.dockerfile", "Add one of them.");
}
