import { JackinError, messageOf } from "../../shared/errors.ts";
import { cleanLine } from "../../shared/text.ts";
import { redact } from "../../shared/trace.ts";
import { type Endpoint, isDenied } from "./endpoint.ts";
import type { EngineInfo } from "./engine.ts";

function howToStart(): string {
  const onlyPodman = Bun.which("podman") && !Bun.which("dockerd");
  if (process.platform === "darwin") {
    return onlyPodman
      ? "Run `podman machine start`"
      : "Start Docker Desktop, OrbStack or Colima (install one if need be)";
  }
  if (onlyPodman) return "Open Podman's socket with `systemctl --user enable --now podman.socket`";
  return "Start Docker with `sudo systemctl start docker` (install it if need be)";
}

/** A call that got no answer. */
export function unreachable(endpoint: Endpoint, cause: unknown): JackinError {
  if (cause instanceof Error && cause.name === "TimeoutError") {
    return new JackinError("engine-timeout", `The Docker engine at ${endpoint.address} is not responding.`, {
      fix: "Resume or restart it, then try again.",
      cause,
    });
  }
  if (endpoint.kind === "unix" && isDenied(endpoint.path)) {
    return new JackinError("engine-denied", `You may not use the Docker engine at ${endpoint.address}.`, {
      fix: "Join its group with `sudo usermod -aG docker $USER` and log in again, or use rootless Docker.",
      cause,
    });
  }
  return new JackinError("no-engine", `No Docker engine answers at ${endpoint.address}.`, {
    fix: `${howToStart()}, or name another engine with DOCKER_HOST.`,
    detail: endpoint.kind === "tcp" ? messageOf(cause) : undefined,
    cause,
  });
}

/** Podman's name server needs an address on every bridge. Only when it is rootless is that not the host's. */
export function assertCanSeal({ podman, rootless }: Pick<EngineInfo, "podman" | "rootless">): void {
  if (!podman || rootless) return;
  throw new JackinError("engine-unsupported", "Podman run as root cannot keep a closed network from its machine.", {
    fix: 'Use rootless Podman or Docker, or set network = "open" in [docker.grants].',
  });
}

export function isDiskFull(text: string): boolean {
  return /no space left on device|disk quota exceeded|don't have enough free space/i.test(text);
}

export function diskFull(detail: string): JackinError {
  return new JackinError("engine-full", "The Docker engine's disk is full.", {
    fix: "Free some with `jackin prune` or `docker system prune`, or give the engine a larger disk.",
    detail,
  });
}

/** A call that the engine turned down. */
export function refused(status: number, reason: string): JackinError {
  const message = cleanLine(redact(reason), 2000);
  if (isDiskFull(message)) return diskFull(message);
  const unseen = /bind source path does not exist: (.*)|mounts denied:.*?The path (.*?) is not shared/i.exec(message);
  if (unseen) {
    return new JackinError("engine-blind", `The Docker engine cannot see ${unseen[1] ?? unseen[2]}.`, {
      fix: "Use an engine on this machine. If it runs in a virtual machine, add that folder to its file sharing.",
    });
  }
  const code = { 404: "not-found", 409: "conflict" }[status] ?? "engine";
  return new JackinError(code, `The Docker engine refused: ${message}`);
}
