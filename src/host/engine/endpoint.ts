import { accessSync, constants, existsSync } from "node:fs";
import { join } from "node:path";
import * as v from "valibot";
import { codeOf, JackinError } from "../../shared/errors.ts";
import { readText } from "../../shared/files.ts";

type Env = Record<string, string | undefined>;

export interface Tls {
  ca?: string;
  cert?: string;
  key?: string;
  rejectUnauthorized: boolean;
}

export type Endpoint = {
  address: string;
  /** The Docker context that named it, which the CLI then finds by itself. */
  context?: string;
} & ({ kind: "unix"; path: string } | { kind: "tcp"; host: string; port: number; tls?: Tls });

const SYSTEM_SOCKET = "/var/run/docker.sock";

const CliConfig = v.object({ currentContext: v.optional(v.string()) });
const Context = v.object({
  Endpoints: v.object({ docker: v.object({ Host: v.string(), SkipTLSVerify: v.optional(v.boolean()) }) }),
});

function readJson<Schema extends v.GenericSchema>(path: string, schema: Schema): v.InferOutput<Schema> | undefined {
  const text = readText(path)?.trim();
  if (!text) return undefined;
  const parsed = v.safeParse(v.pipe(v.string(), v.parseJson(), schema), text);
  if (parsed.success) return parsed.output;
  throw new JackinError("no-engine", `Docker's ${path} is damaged.`, {
    detail: parsed.issues[0].message,
    fix: "Mend it, or name the engine with DOCKER_HOST.",
  });
}

function readTls(folder: string, verify: boolean): Tls {
  const [ca, cert, key] = ["ca", "cert", "key"].map((name) => readText(join(folder, `${name}.pem`)));
  return { ca, cert, key, rejectUnauthorized: verify };
}

function parseAddress(address: string, tls: Tls | undefined): Endpoint {
  if (address.startsWith("unix://")) return { kind: "unix", address, path: address.slice("unix://".length) };
  const url = URL.parse(address.includes("://") ? address : `tcp://${address}`);
  if (url?.protocol === "tcp:" && url.hostname) {
    return { kind: "tcp", address, host: url.hostname, port: Number(url.port || (tls ? 2376 : 2375)), tls };
  }
  throw new JackinError("no-engine", `jackin cannot use the engine at ${address}.`, {
    fix:
      url?.protocol === "ssh:"
        ? "The engine must see this machine's files. Run jackin on that machine, or switch to a local Docker context."
        : "Set DOCKER_HOST to unix:///PATH or tcp://HOST:PORT.",
  });
}

function fromContext(name: string, config: string): Endpoint {
  const id = Bun.CryptoHasher.hash("sha256", name, "hex");
  const docker = readJson(join(config, "contexts/meta", id, "meta.json"), Context)?.Endpoints.docker;
  if (!docker) {
    throw new JackinError("no-engine", `The Docker context "${name}" does not exist.`, {
      fix: "Choose one that `docker context ls` shows, with `docker context use`.",
    });
  }
  const certificates = join(config, "contexts/tls", id, "docker");
  const secured = docker.SkipTLSVerify || existsSync(certificates);
  const tls = secured ? readTls(certificates, !docker.SkipTLSVerify) : undefined;
  return { ...parseAddress(docker.Host, tls), context: name };
}

/** Where engines put their sockets, in the order tried. */
export function usualSockets(userHome: string, env: Env): string[] {
  const runtime = env.XDG_RUNTIME_DIR || `/run/user/${process.getuid?.()}`;
  return [
    SYSTEM_SOCKET,
    join(userHome, ".docker/run/docker.sock"),
    join(userHome, ".docker/desktop/docker.sock"),
    join(userHome, ".orbstack/run/docker.sock"),
    join(env.COLIMA_HOME || join(userHome, ".colima"), "default/docker.sock"),
    join(env.XDG_CONFIG_HOME || join(userHome, ".config"), "colima/default/docker.sock"),
    join(userHome, ".rd/docker.sock"),
    join(runtime, "docker.sock"),
    join(runtime, "podman/podman.sock"),
    join(env.TMPDIR || runtime, "podman/podman-machine-default-api.sock"),
    join(userHome, ".local/share/containers/podman/machine/podman.sock"),
    "/run/podman/podman.sock",
  ];
}

export function isDenied(socket: string): boolean {
  try {
    accessSync(socket, constants.W_OK);
    return false;
  } catch (error) {
    return codeOf(error) === "EACCES";
  }
}

/** The engine that `docker` would use, found without running it; failing that, one in a usual place. */
export function findEndpoint(userHome: string, env: Env = process.env, usual = usualSockets(userHome, env)): Endpoint {
  const config = env.DOCKER_CONFIG || join(userHome, ".docker");
  const host = env.DOCKER_HOST?.trim();
  if (host) {
    const secured = env.DOCKER_TLS_VERIFY || env.DOCKER_TLS;
    return parseAddress(host, secured ? readTls(env.DOCKER_CERT_PATH || config, !!env.DOCKER_TLS_VERIFY) : undefined);
  }
  const context = env.DOCKER_CONTEXT || readJson(join(config, "config.json"), CliConfig)?.currentContext;
  if (context && context !== "default") return fromContext(context, config);
  const podman = env.CONTAINER_HOST?.trim();
  if (podman?.startsWith("unix://")) return parseAddress(podman, undefined);
  const present = usual.filter((path) => existsSync(path));
  // Beside a rootless engine there is often a system one that this user may not use.
  return parseAddress(`unix://${present.find((path) => !isDenied(path)) ?? present[0] ?? SYSTEM_SOCKET}`, undefined);
}
