import type { EngineInfo, ExecOptions, UserIds } from "./engine.ts";
import type { ContainerSpec, Limits, Mount } from "./spec.ts";

// Each of these makes a compiled Bun program, or any program, run code that is not its own.
const NO_FOREIGN_CODE = { BUN_OPTIONS: "", BUN_BE_BUN: "", LD_PRELOAD: "", LD_AUDIT: "" };
// Browsers and databases crash on the engine's default of 64 MB. Only what is used counts, against the memory limit.
const SHARED_MEMORY_BYTES = 2 ** 30;

export const BOUNDED_LOG = { Type: "json-file", Config: { "max-size": "2m", "max-file": "2" } };

type Dialect = Pick<EngineInfo, "selinux" | "podman">;

function environment(env: Record<string, string> = {}): string[] {
  return Object.entries({ ...env, ...NO_FOREIGN_CODE }).map(([name, value]) => `${name}=${value}`);
}

function userOf({ uid, gid }: UserIds = { uid: 0, gid: 0 }): string {
  return `${uid}:${gid}`;
}

function tmpfsOptions({ mode = 0o1777, owner }: Mount & { kind: "tmpfs" }, podman: boolean): string {
  const options = "rw,exec,nosuid,nodev";
  // Podman takes no owner, and would copy in what the image has there.
  if (podman) return `${options},notmpcopyup,mode=${(owner?.uid ? 0o1777 : mode).toString(8)}`;
  return `${options},mode=${mode.toString(8)}${owner ? `,uid=${owner.uid},gid=${owner.gid}` : ""}`;
}

function mountFields({ mounts = [] }: ContainerSpec, podman: boolean): object {
  const Mounts: object[] = [];
  const Tmpfs: Record<string, string> = {};
  for (const mount of mounts) {
    if (mount.kind === "tmpfs") {
      Tmpfs[mount.target] = tmpfsOptions(mount, podman);
    } else {
      // Unlike `Binds`, this form takes any character in a path, and fails on a source that the engine cannot see.
      const Source = mount.kind === "bind" ? mount.source : mount.name;
      Mounts.push({ Type: mount.kind, Source, Target: mount.target, ReadOnly: mount.readonly ?? false });
    }
  }
  return { Mounts, Tmpfs };
}

function securityFields({ security = {}, mounts = [] }: ContainerSpec, { selinux, podman }: Dialect): object {
  const { capabilities, addedCapabilities = [], unconfined, devices = [] } = security;
  return {
    Privileged: security.privileged ?? false,
    ReadonlyRootfs: security.readonlyRoot ?? false,
    CapDrop: capabilities ? ["ALL"] : security.sealed ? ["NET_RAW"] : [],
    // Older engines forward lookups from their own network, even for an internal one. This is the container's loopback.
    Dns: security.sealed ? ["127.0.0.1"] : [],
    CapAdd: [...new Set([...(capabilities ?? []), ...addedCapabilities])],
    SecurityOpt: [
      ...(security.escalation ? [] : ["no-new-privileges"]),
      ...(unconfined ? ["seccomp=unconfined", "apparmor=unconfined"] : []),
      // Podman takes the empty lists below for its defaults.
      ...(unconfined && podman ? ["unmask=ALL"] : []),
      // A confined container could use the operator's folders only if they were relabelled, for good.
      ...(selinux && (unconfined || mounts.some(({ kind }) => kind === "bind")) ? ["label=disable"] : []),
    ],
    ...(unconfined ? { MaskedPaths: [], ReadonlyPaths: [] } : {}),
    Devices: devices.map((path) => ({ PathOnHost: path, PathInContainer: path, CgroupPermissions: "rwm" })),
  };
}

function limitFields({ memoryBytes, memoryReservationBytes, cpus, pids, openFiles }: Limits = {}): object {
  return {
    Memory: memoryBytes,
    // Memory and swap together; left out, swap would double the limit.
    MemorySwap: memoryBytes,
    MemoryReservation: memoryReservationBytes,
    NanoCpus: cpus && Math.round(cpus * 1e9),
    PidsLimit: pids,
    Ulimits: openFiles && [{ Name: "nofile", Soft: openFiles, Hard: openFiles }],
  };
}

/** `host` adds fields to its `HostConfig`. */
export function containerRequest(spec: ContainerSpec, engine: Dialect, host: object): object {
  return {
    Image: spec.image,
    Hostname: spec.name.slice(0, 63),
    Entrypoint: spec.command.slice(0, 1),
    Cmd: spec.command.slice(1),
    User: userOf(spec.user),
    WorkingDir: spec.workdir,
    Env: environment(spec.env),
    Labels: spec.labels,
    StopSignal: "SIGTERM",
    Healthcheck: { Test: ["NONE"] },
    HostConfig: {
      NetworkMode: spec.network ?? "none",
      Init: false,
      Sysctls: spec.ipv6Loopback ? { "net.ipv6.conf.lo.disable_ipv6": "0" } : undefined,
      RestartPolicy: { Name: spec.restarts ? "on-failure" : "no" },
      ShmSize: SHARED_MEMORY_BYTES,
      ...mountFields(spec, engine.podman),
      ...securityFields(spec, engine),
      ...limitFields(spec.limits),
      ...host,
    },
  };
}

export function execRequest({ command, user, env, workdir, tty }: ExecOptions, stdin: boolean): object {
  return {
    Cmd: command,
    User: userOf(user),
    Env: environment(env),
    WorkingDir: workdir,
    Tty: tty !== undefined,
    AttachStdin: stdin,
    AttachStdout: true,
    AttachStderr: true,
  };
}
