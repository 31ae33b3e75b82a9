import { JackinError } from "../../shared/errors.ts";

export type CapsuleArch = "x64" | "arm64";

/** Set by the build: the SHA-256 of each capsule that it embedded. */
declare const EMBEDDED_CAPSULES: Partial<Record<CapsuleArch, string>> | undefined;

export interface EmbeddedCapsule {
  /** Of the executable, known without unpacking it. */
  sha256: string;
  bytes(): Promise<Uint8Array>;
}

/** The Linux capsule that this executable carries for an engine's architecture. */
export function embeddedCapsule(arch: CapsuleArch): EmbeddedCapsule {
  const sha256 = typeof EMBEDDED_CAPSULES === "undefined" ? undefined : EMBEDDED_CAPSULES[arch];
  if (!sha256) {
    throw new JackinError("no-capsule", `This jackin carries no capsule for an ${arch} engine.`, {
      fix: `Use a released jackin, which carries both, or build one with \`bun run build --capsule ${arch}\`.`,
    });
  }
  return { sha256, bytes: async () => Bun.zstdDecompress(await Bun.file(`/$bunfs/root/capsules/${arch}.zst`).bytes()) };
}
