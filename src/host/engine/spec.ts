import type { UserIds } from "./engine.ts";

export type Labels = Record<string, string>;

export const LABEL = {
  /** A hash of the jackin home. The engine sets it and filters by it. */
  home: "dev.jackin.home",
  /** The instance ID, on its container, sidecar, network and volumes. */
  instance: "dev.jackin.instance",
  /** On containers: `role`, `sidecar`, `gateway`, `helper`. */
  kind: "dev.jackin.kind",
  /** On images: `base`, `role`, `derived`, `sidecar`, `gateway`. */
  image: "dev.jackin.image",
} as const;

export type Mount =
  /** `source` is a host path, and must exist. */
  | { kind: "bind"; source: string; target: string; readonly?: boolean }
  /** Without a name, it goes with the container. */
  | { kind: "volume"; name?: string; target: string; readonly?: boolean }
  /** Programs may run from it. Default: root's, mode 1777. */
  | { kind: "tmpfs"; target: string; mode?: number; owner?: UserIds };

export interface Security {
  /** Exactly these, without `CAP_`. Default: the engine's usual set. */
  capabilities?: readonly string[];
  addedCapabilities?: readonly string[];
  /** Lets setuid programs such as sudo raise privileges. */
  escalation?: boolean;
  readonlyRoot?: boolean;
  /** No seccomp, AppArmor or masked system paths, as a nested engine needs. */
  unconfined?: boolean;
  devices?: readonly string[];
  privileged?: boolean;
  /** For a network with no route out: no raw packets, and no name lookups that the engine would carry outside. */
  sealed?: boolean;
}

/** What is absent is unlimited. */
export interface Limits {
  memoryBytes?: number;
  memoryReservationBytes?: number;
  cpus?: number;
  pids?: number;
  openFiles?: number;
}

export interface ContainerSpec {
  /** Also its host name. */
  name: string;
  image: string;
  /** The whole command line; the image's own entrypoint is never used. */
  command: readonly string[];
  /** Default: root. */
  user?: UserIds;
  workdir?: string;
  /** Values reach neither argv nor traces. The variables that load foreign code into the capsule are emptied. */
  env?: Record<string, string>;
  labels?: Labels;
  mounts?: readonly Mount[];
  /** A network's name. Default: no network at all. */
  network?: string;
  security?: Security;
  limits?: Limits;
  /** The engine starts it again whenever it fails. */
  restarts?: boolean;
  /** Gives it `::1`, which an old engine withholds. The engine's kernel must have IPv6. */
  ipv6Loopback?: boolean;
}
