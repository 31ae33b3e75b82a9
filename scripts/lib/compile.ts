import { mkdirSync, mkdtempSync, renameSync, rmSync } from "node:fs";
import { dirname } from "node:path";
import type { CapsuleArch } from "../../src/host/system/embedded.ts";
import { ROOT } from "./root.ts";

export type Target = `${"linux" | "darwin"}-${CapsuleArch}`;

export const HOST_ARCH: CapsuleArch = process.arch === "arm64" ? "arm64" : "x64";
export const HOST_TARGET: Target = `${process.platform === "darwin" ? "darwin" : "linux"}-${HOST_ARCH}`;

interface Compilation {
  entrypoints: string[];
  target: Target;
  outfile: string;
  root?: string;
  assets?: string[];
  define?: Record<string, string>;
}

async function inScratch(beside: string, work: (folder: string) => Promise<void>): Promise<void> {
  mkdirSync(dirname(beside), { recursive: true });
  const folder = mkdtempSync(`${dirname(beside)}/.build-`);
  try {
    await work(folder);
  } finally {
    rmSync(folder, { recursive: true });
  }
}

export function compile({ entrypoints, target, outfile, root, assets, define }: Compilation): Promise<void> {
  // Built aside and renamed: a running executable cannot be overwritten.
  return inScratch(outfile, async (folder) => {
    await Bun.build({
      entrypoints,
      root,
      define,
      format: "esm",
      splitting: true,
      bytecode: true,
      minify: true,
      compile: {
        target: `bun-${target}`,
        outfile: `${folder}/main`,
        assets,
        // Both executables run in folders that an agent can write, so they load nothing from disk.
        autoloadBunfig: false,
        autoloadDotenv: false,
        autoloadPackageJson: false,
        autoloadTsconfig: false,
        execArgv: ["--disallow-code-generation-from-strings=strict"],
      },
    });
    renameSync(`${folder}/main`, outfile);
  });
}

export function compileCapsule(arch: CapsuleArch, outfile: string): Promise<void> {
  const root = `${ROOT}/src`;
  const workers = [...new Bun.Glob("**/*.worker.ts").scanSync({ cwd: root, absolute: true })].sort();
  return compile({ entrypoints: [`${root}/capsule/main.ts`, ...workers], root, target: `linux-${arch}`, outfile });
}

export interface PackedCapsule {
  arch: CapsuleArch;
  sha256: string;
  packed: Uint8Array;
}

export async function packCapsule(arch: CapsuleArch, path: string, level: number): Promise<PackedCapsule> {
  const bytes = await Bun.file(path).bytes();
  return { arch, sha256: Bun.SHA256.hash(bytes, "hex"), packed: await Bun.zstdCompress(bytes, { level }) };
}

export function compileHost(target: Target, outfile: string, capsules: PackedCapsule[]): Promise<void> {
  return inScratch(outfile, async (folder) => {
    for (const { arch, packed } of capsules) await Bun.write(`${folder}/capsules/${arch}.zst`, packed);
    const digests = Object.fromEntries(capsules.map(({ arch, sha256 }) => [arch, sha256]));
    await compile({
      entrypoints: [`${ROOT}/src/host/main.ts`],
      root: `${ROOT}/src`,
      target,
      outfile,
      assets: [`${folder}/capsules`],
      define: { EMBEDDED_CAPSULES: JSON.stringify(digests) },
    });
  });
}
