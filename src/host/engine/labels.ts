import type { Paths } from "../system/paths.ts";

/** Tells one jackin home's resources from another's on a shared engine. */
export function homeLabel(paths: Pick<Paths, "root">): string {
  return Bun.CryptoHasher.hash("sha256", paths.root, "hex").slice(0, 16);
}
