import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import baseDockerfile from "../../../container/base/Dockerfile" with { type: "text" };
import mise from "../../../container/base/mise.sh" with { type: "text" };
import zshrc from "../../../container/base/zshrc" with { type: "text" };
import sidecarDockerfile from "../../../container/sidecar/Dockerfile" with { type: "text" };

export type ImageKind = "base" | "role" | "derived" | "sidecar" | "gateway";

/** A build context, by path. */
export type Files = Record<string, string | Uint8Array>;

/** An image that is built from files which jackin carries. */
export interface Recipe {
  kind: ImageKind;
  tag: string;
  files: Files;
}

/** The same inputs give the same tag, so a tag that exists needs no build. */
export function imageTag(kind: ImageKind, inputs: unknown): string {
  return `jackin-${kind}:${Bun.CryptoHasher.hash("sha256", JSON.stringify(inputs), "hex").slice(0, 20)}`;
}

function recipe(kind: ImageKind, files: Record<string, string>): Recipe {
  return { kind, tag: imageTag(kind, files), files };
}

export const DEBIAN = "debian:trixie-slim";
export const BASE: Recipe = recipe("base", { Dockerfile: baseDockerfile, zshrc, "mise.sh": mise });
export const SIDECAR: Recipe = recipe("sidecar", { Dockerfile: sidecarDockerfile });

/** Modes are fixed, since they reach the image and the operator's umask must not. */
export function writeFiles(folder: string, files: Files, mode = 0o755): void {
  const umask = process.umask(0o022);
  try {
    for (const [path, content] of Object.entries(files)) {
      mkdirSync(dirname(join(folder, path)), { recursive: true });
      writeFileSync(join(folder, path), content, { mode });
    }
  } finally {
    process.umask(umask);
  }
}
