import * as v from "valibot";
import { PortPair } from "../../shared/protocol/messages/ports.ts";
import { INSTANCE_ID } from "./names.ts";

const Text = v.string();
const OptionalText = v.nullable(v.string());

/** Why a daemon ended. */
const Ending = v.variant("kind", [
  v.object({ kind: v.literal("clean") }),
  v.object({ kind: v.literal("crash"), code: v.number() }),
  v.object({ kind: v.literal("signal"), signal: Text }),
  v.object({ kind: v.literal("out-of-memory"), limitBytes: v.nullable(v.number()) }),
  v.object({ kind: v.literal("ejected") }),
]);
export type Ending = v.InferOutput<typeof Ending>;

/**
 * - `starting`: a first launch has begun. If its lock is free, that launch was killed, and it is undone.
 * - `started`: it has run, so it may hold work. The engine says whether it still runs.
 * - `finalizing`: it ended cleanly, and its cleanup has begun. Whoever finds it so completes that.
 * - `preserved`: it ended cleanly, and isolated work that exists nowhere else was kept.
 * - `finished`: only its conversations are left.
 */
const Phase = v.picklist(["starting", "started", "finalizing", "preserved", "finished"]);

const Mount = v.object({
  src: Text,
  dst: Text,
  readonly: v.boolean(),
  isolation: v.picklist(["shared", "worktree", "clone"]),
});

const ManifestSchema = v.object({
  id: v.pipe(Text, v.regex(INSTANCE_ID)),
  container: Text,
  createdAt: Text,
  updatedAt: Text,
  phase: Phase,
  /** The latest ending, until the instance is started again. */
  ending: v.nullable(Ending),
  /** The saved workspace's name; null for an ad-hoc directory. */
  workspace: OptionalText,
  /** The project's real path on the host. */
  directory: Text,
  /** Its folder in `Paths.projects`. It stays when the directory moves, so that conversations follow. */
  project: v.pipe(Text, v.regex(/^[a-z0-9-]+$/)),
  /** Where panes start, in the container. */
  workdir: Text,
  role: v.object({
    /** What `load` takes to get this role again. */
    selector: Text,
    name: Text,
    branch: OptionalText,
    commit: OptionalText,
    agents: v.array(Text),
  }),
  /** The first tab's agent; null for a shell. */
  agent: OptionalText,
  /** What the operator asked for on the command line, so that a rebuild asks for the same. */
  options: v.object({
    mounts: v.array(Mount),
    profile: OptionalText,
    docker: v.boolean(),
    isolate: v.boolean(),
    hostPorts: v.optional(v.array(PortPair)),
    sshAgent: v.optional(v.boolean()),
  }),
  /** All the operator's mounts in effect: global, the workspace's and `--mount`. */
  mounts: v.array(Mount),
  keepAwake: v.boolean(),
  /** What the last start settled; null before the first. */
  runtime: v.nullable(
    v.object({
      /** The engine's address, since its containers are missing from every other engine. */
      engine: Text,
      image: Text,
      transport: v.picklist(["socket", "exec"]),
      uid: v.number(),
      gid: v.number(),
      profile: Text,
      memoryBytes: v.nullable(v.number()),
      sidecar: v.boolean(),
      dirtyExit: v.picklist(["ask", "keep", "discard"]),
    }),
  ),
});

/** All that the host knows of an instance. No container can read or write it. */
export type Manifest = v.InferOutput<typeof ManifestSchema>;

export const MANIFEST_FORMAT = { name: "instance manifest", version: 1, schema: ManifestSchema };
