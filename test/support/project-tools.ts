import { existsSync, mkdirSync, readFileSync, realpathSync, renameSync } from "node:fs";
import { TOOL_CACHE } from "../../scripts/tools.ts";
import { withLock } from "../../src/shared/lock.ts";
import { run } from "../../src/shared/process.ts";
import { inSealedNetwork, MOCK_ADDRESS } from "./engine.ts";
import { type Files, tarball } from "./mock-registry.ts";
import type { Sandbox } from "./sandbox.ts";

export const PNPM = "10.34.11";

/** A package as its makers publish it. It is downloaded once for the machine. */
async function published(name: string, version: string): Promise<Buffer> {
  const folder = `${TOOL_CACHE}/packages/${name.replace("/", "+")}-${version}`;
  await withLock(
    `${folder}.lock`,
    async () => {
      if (existsSync(`${folder}/package.tgz`)) return;
      mkdirSync(folder, { recursive: true });
      const { code, stdout, stderr } = await run(["npm", "pack", "--silent", `${name}@${version}`], { cwd: folder });
      if (code !== 0) throw new Error(`npm pack ${name} failed:\n${stderr}`);
      renameSync(`${folder}/${stdout.trim()}`, `${folder}/package.tgz`);
    },
    { timeoutMs: 600_000 },
  );
  return readFileSync(`${folder}/package.tgz`);
}

/** An npm registry and a mirror of Node's releases, which containers on the sealed engine reach. */
export class ToolServer {
  /** The paths that were asked for. */
  readonly requests: string[] = [];
  /** By path, without the first slash. */
  readonly files = new Map<string, string | Uint8Array>();
  readonly #server = inSealedNetwork(() =>
    Bun.serve({
      hostname: MOCK_ADDRESS,
      port: 0,
      fetch: (request) => {
        const path = decodeURIComponent(new URL(request.url).pathname).slice(1).replaceAll("./", "");
        this.requests.push(path);
        return new Response(this.files.get(path), { status: this.files.has(path) ? 200 : 404 });
      },
    }),
  );
  readonly url = `http://${MOCK_ADDRESS}:${this.#server.port}`;
  /** The `[env]` table of a configuration that uses this server. */
  readonly env = `[env]\nnpm_config_registry = "${this.url}/npm/"\nNODEJS_ORG_MIRROR = "${this.url}/node"\n`;

  constructor(sandbox: Sandbox) {
    sandbox.defer(() => this.#server.stop(true));
  }

  #list(manifest: { name: string; version: string }, bytes: Uint8Array): void {
    const { name, version } = manifest;
    const path = `npm/${name}/-/${name.split("/").at(-1)}-${version}.tgz`;
    const dist = { tarball: `${this.url}/${path}`, integrity: `sha512-${Bun.SHA512.hash(bytes, "base64")}` };
    const versions = {
      ...JSON.parse(String(this.files.get(`npm/${name}`) ?? "{}")).versions,
      [version]: { ...manifest, dist },
    };
    this.files
      .set(path, bytes)
      .set(`npm/${name}`, JSON.stringify({ name, "dist-tags": { latest: version }, versions }));
  }

  /** A made-up package, which becomes the latest. */
  publish(name: string, version: string, files: Files, extra: object = {}): void {
    const manifest = { name, version, ...extra };
    this.#list(manifest, tarball({ ...files, "package.json": JSON.stringify(manifest) }));
  }

  /** A real package. Gives what `packageManager` would say of it. */
  async mirror(name = "pnpm", version = PNPM): Promise<string> {
    const bytes = await published(name, version);
    const { stdout } = await run(["tar", "-xzO", "package/package.json"], { stdin: bytes });
    this.#list(JSON.parse(stdout), bytes);
    return `${name}@${version}+sha512.${Bun.SHA512.hash(bytes, "hex")}`;
  }

  /** This machine's Node, laid out as a release. Gives its version, such as `v22.11.0`. */
  async mirrorNode(): Promise<string> {
    const node = realpathSync(Bun.which("node", { PATH: "/usr/local/bin:/usr/bin" }));
    const version = (await run([node, "--version"])).stdout.trim();
    const root = `node-${version}-linux-${process.arch}`;
    const { bytes } = await run(["tar", "-cP", `--transform=s,.*,${root}/bin/node,`, node]);
    const archive = Bun.gzipSync(bytes, { level: 0 });
    this.files
      .set("node/index.json", JSON.stringify([{ version, lts: "Mock" }]))
      .set(`node/${version}/${root}.tar.gz`, archive)
      .set(`node/${version}/SHASUMS256.txt`, `${Bun.SHA256.hash(archive, "hex")}  ${root}.tar.gz\n`);
    return version;
  }
}
