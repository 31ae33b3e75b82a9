import type { Manifest } from "../../src/host/instances/manifest.ts";

/** A started ad-hoc instance. */
export function manifest(changes: Partial<Manifest> = {}): Manifest {
  const id = changes.id ?? "k7p9m2xq";
  return {
    id,
    container: `jk-${id}-agentsmith`,
    createdAt: "2027-01-01T00:00:00.000Z",
    updatedAt: "2027-01-01T00:00:00.000Z",
    phase: "started",
    ending: null,
    workspace: null,
    directory: "/code/shop",
    project: "shop-0",
    workdir: "/code/shop",
    role: { selector: "agent-smith", name: "agent-smith", branch: null, commit: null, agents: ["claude", "codex"] },
    agent: "claude",
    options: { mounts: [], profile: null, docker: false, isolate: false },
    mounts: [{ src: "/code/shop", dst: "/code/shop", readonly: false, isolation: "shared" }],
    keepAwake: false,
    runtime: {
      engine: "unix:///engine.sock",
      image: "jk_agent-smith:0",
      transport: "socket",
      uid: 1000,
      gid: 1000,
      profile: "standard",
      memoryBytes: null,
      sidecar: false,
      dirtyExit: "ask",
    },
    ...changes,
  };
}
