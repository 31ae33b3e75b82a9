import { Header } from "tar";
import type { Arch } from "../../src/shared/agents/agent.ts";
import { AGENTS, type AgentName } from "../../src/shared/agents/registry.ts";

/** A file's content, or a symbolic link. Every file is executable. */
export type Files = Record<string, string | { link: string }>;

/** Paths are taken as they are, after `package/`. */
export function tarball(files: Files): Uint8Array {
  const blocks = Object.entries(files).flatMap(([name, file]) => {
    const content = Buffer.from(typeof file === "string" ? file : "");
    const kind = typeof file === "string" ? { type: "File" } : { type: "SymbolicLink", linkpath: file.link };
    const header = Buffer.alloc(512);
    new Header({ path: `package/${name}`, mode: 0o755, size: content.length, ...kind }).encode(header);
    return [header, content, Buffer.alloc(-content.length & 511)];
  });
  return Bun.gzipSync(Buffer.concat([...blocks, Buffer.alloc(1024)]));
}

/** An npm registry on loopback, below a path as company registries are. */
export class MockRegistry {
  readonly requests: { path: string; authorization: string | null }[] = [];
  /** With one, any other Authorization header gets a 401. */
  authorization: string | undefined;
  /** Sees each request first, and may answer in the registry's place. */
  intercept: ((path: string) => Response | undefined | Promise<Response | undefined>) | undefined;
  readonly #packages = new Map<string, { "dist-tags": { latest: string }; versions: Record<string, object> }>();
  readonly #tarballs = new Map<string, Uint8Array>();
  readonly #server = Bun.serve({ hostname: "127.0.0.1", port: 0, fetch: (request) => this.#answer(request) });
  readonly url = `http://127.0.0.1:${this.#server.port}/npm/`;

  /** It becomes the latest. `manifest` adds to, or replaces, what the listing says of it. */
  publish(name: string, version: string, files: Files, manifest: object = {}): void {
    const path = `${name}/-/${version}.tgz`;
    const bytes = tarball(files);
    this.#tarballs.set(path, bytes);
    const dist = { tarball: this.url + path, integrity: `sha512-${Bun.SHA512.hash(bytes, "base64")}` };
    const versions = { ...this.#packages.get(name)?.versions, [version]: { name, version, dist, ...manifest } };
    this.#packages.set(name, { "dist-tags": { latest: version }, versions });
  }

  /** The packages of an agent whose program is a shell script. */
  publishAgent(agent: AgentName, version: string, script: string, extra: Files = {}, arch = process.arch as Arch) {
    const { packages, program, script: main } = AGENTS[agent].distribution(arch);
    for (const { name, build, folder, version: pinned = version } of packages) {
      const own = [program, main?.path].filter((path) => path?.startsWith(`${folder}/`)) as string[];
      const files = Object.fromEntries(own.map((path) => [path.slice(folder.length + 1), `#!/bin/sh\n${script}\n`]));
      this.publish(build ?? name, pinned, { ...files, ...extra });
      if (build) this.publish(name, pinned, {}, { optionalDependencies: { [build]: pinned } });
    }
  }

  async [Symbol.asyncDispose](): Promise<void> {
    await this.#server.stop(true);
  }

  async #answer(request: Request): Promise<Response> {
    const path = decodeURIComponent(new URL(request.url).pathname).replace(/^\/npm\//, "");
    const authorization = request.headers.get("authorization");
    this.requests.push({ path, authorization });
    if (this.authorization && authorization !== this.authorization) return new Response(null, { status: 401 });
    const intercepted = await this.intercept?.(path);
    if (intercepted) return intercepted;
    const [listing, bytes] = [this.#packages.get(path), this.#tarballs.get(path)];
    return listing ? Response.json(listing) : new Response(bytes, { status: bytes ? 200 : 404 });
  }
}
