import { run } from "../../shared/process.ts";
import type { Endpoint } from "./endpoint.ts";
import type { EngineInfo } from "./engine.ts";

/** The command that builds and pulls for an engine. */
export interface Tool {
  argv: readonly ["docker" | "podman", ...string[]];
  env: Record<string, string | undefined>;
  buildFlags: string[];
}

/** Podman has no BuildKit, so its own command is preferred. That command cannot drive Docker's engine. */
export function chooseTool(endpoint: Endpoint, { podman }: Pick<EngineInfo, "podman">): Tool {
  if (podman && Bun.which("podman")) {
    return {
      argv: ["podman", `--url=${endpoint.address}`],
      env: { CONTAINER_CONNECTION: undefined },
      // The OCI format drops SHELL, and the service's own proxy variables may be stale.
      buildFlags: ["--format=docker", "--layers", "--http-proxy=false"],
    };
  }
  const env = {
    ...(endpoint.context ? {} : { DOCKER_HOST: endpoint.address, DOCKER_CONTEXT: undefined }),
    ...(podman ? { DOCKER_BUILDKIT: "0" } : {}),
    // Images must be for the engine's own platform, and built by the builder that sees its images.
    DOCKER_DEFAULT_PLATFORM: undefined,
    BUILDX_BUILDER: undefined,
    BUILDKIT_PROGRESS: "plain",
    BUILDX_NO_DEFAULT_ATTESTATIONS: "1",
    DOCKER_CLI_HINTS: "false",
  };
  return { argv: ["docker"], env, buildFlags: [] };
}

/** How its builds can be given a file that stays out of the image. Docker's classic builder has no way. */
export async function howToLend({ argv, env }: Tool): Promise<"secret" | "volume" | undefined> {
  // Podman sends a secret as a file in the context, where `COPY .` finds it.
  if (argv[0] === "podman") return "volume";
  if (/^(?:0|false)$/.test({ ...process.env, ...env }.DOCKER_BUILDKIT ?? "")) return undefined;
  const { stdout } = await run([...argv, "image", "build", "--help"], { env: { ...env, DOCKER_BUILDKIT: "1" } });
  return stdout.includes("--secret") ? "secret" : undefined;
}
