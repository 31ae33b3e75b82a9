import * as v from "valibot";
import type { StoredFormat } from "../files.ts";
import { Program } from "../protocol/messages/sessions.ts";

const Id = v.pipe(v.number(), v.integer(), v.minValue(0));
const Names = v.optional(v.record(v.string(), v.string()), {});

const schema = v.object({
  instanceId: v.string(),
  container: v.string(),
  role: v.string(),
  /** The saved workspace's name; none for an ad-hoc folder. */
  workspace: v.optional(v.string()),
  /** In the container. */
  workdir: v.string(),
  /** Where the workspace is mounted, in the container. Files may be exported from there. */
  mounts: v.optional(v.array(v.string()), []),
  /** The operator's, which the daemon and its panes run as. */
  uid: Id,
  gid: Id,
  /** Whether panes may become root. */
  sudo: v.optional(v.boolean(), false),
  /** The ports on which the host answers, and whether its SSH agent does. */
  hostPorts: v.optional(v.array(Id), []),
  sshAgent: v.optional(v.boolean(), false),
  /** The version of the jackin that launched it. */
  hostVersion: v.optional(v.string()),
  /** The agents that a tab may run; empty allows all. */
  agents: v.optional(v.array(v.string()), []),
  /** By agent. */
  models: Names,
  authModes: Names,
  firstTab: Program,
  /** `attach` waits for the first client, so that the program starts at the terminal's size and with its colours. */
  start: v.optional(v.picklist(["attach", "now"]), "attach"),
  /** The size until a client attaches. */
  size: v.optional(v.object({ cols: Id, rows: Id })),
  /** Under `--debug`: the run's ID, and its log on the host. */
  diagnostics: v.optional(v.object({ runId: v.string(), path: v.string() })),
  dirtyExit: v.optional(v.picklist(["ask", "keep", "discard"]), "ask"),
});

/** What the host tells the capsule, in `CONTAINER.launchConfig`. Panes can read it, so it holds no secret. */
export const LAUNCH_CONFIG: StoredFormat<typeof schema> = { name: "launch configuration", version: 1, schema };
export type LaunchConfig = v.InferOutput<typeof schema>;

/** For a daemon that no host launched. */
export function defaultLaunchConfig(): LaunchConfig {
  return v.parse(schema, {
    instanceId: process.env.JACKIN_INSTANCE_ID ?? "local",
    container: "",
    role: "",
    workdir: process.cwd(),
    uid: process.getuid?.() ?? 0,
    gid: process.getgid?.() ?? 0,
    firstTab: { kind: "shell" },
  });
}
