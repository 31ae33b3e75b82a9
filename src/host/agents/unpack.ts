import { createHash } from "node:crypto";
import { mkdirSync } from "node:fs";
import { UnpackSync } from "tar/unpack";
import { codeOf, JackinError, messageOf } from "../../shared/errors.ts";
import type { Tarball } from "./registry.ts";

const MAX_BYTES = 4 * 1024 ** 3;
const MAX_ENTRIES = 100_000;

/** The strongest digest that the registry lists. */
function expectedDigest({ name, dist }: Tarball): { algorithm: string; digest: Buffer } {
  for (const algorithm of ["sha512", "sha384", "sha256", "sha1"]) {
    const listed = new RegExp(`(?:^|\\s)${algorithm}-([\\w+/=]+)`).exec(dist.integrity ?? "")?.[1];
    if (listed) return { algorithm, digest: Buffer.from(listed, "base64") };
  }
  if (dist.shasum) return { algorithm: "sha1", digest: Buffer.from(dist.shasum, "hex") };
  throw new JackinError("agent-integrity", `The registry lists no checksum for ${name}, so it cannot be verified.`, {
    fix: "Name another registry in ~/.npmrc.",
  });
}

/**
 * Unpacks as it downloads, and throws at the end unless the checksum matches: nothing may use `folder` before then.
 * Like npm, it leaves out links, so nothing can be written through one.
 */
export async function unpack(tarball: Tarball, body: AsyncIterable<Uint8Array>, folder: string): Promise<void> {
  const { algorithm, digest } = expectedDigest(tarball);
  const hash = createHash(algorithm);
  let failure: unknown;
  let bytes = 0;
  let entries = 0;
  mkdirSync(folder, { recursive: true });
  const unpacker = new UnpackSync({
    cwd: folder,
    strip: 1,
    strict: true,
    preserveOwner: false,
    noMtime: true,
    filter(_path, entry) {
      bytes += entry.size;
      if (bytes > MAX_BYTES || ++entries > MAX_ENTRIES) failure ??= new Error("it is over 4 GB or 100,000 files");
      if (failure || !("type" in entry) || entry.type !== "File") return false;
      entry.mode = (entry.mode ?? 0) & 0o111 ? 0o755 : 0o644;
      return true;
    },
  });
  unpacker.on("error", (error) => {
    failure ??= error;
  });
  for await (const chunk of body) {
    hash.update(chunk);
    unpacker.write(Buffer.from(chunk.buffer, chunk.byteOffset, chunk.length));
    if (failure) break;
  }
  if (!failure) unpacker.end();
  if (/^(ENOSPC|EDQUOT|EACCES|EROFS)$/.test(codeOf(failure) ?? "")) throw failure;
  if (failure || !hash.digest().equals(digest)) {
    const problem = failure ? `cannot be unpacked: ${messageOf(failure)}` : "does not match the registry's checksum";
    throw new JackinError("agent-integrity", `The download of ${tarball.name} ${problem}.`, {
      fix: "Nothing of it was kept. Try again; if it fails again, tell whoever runs the registry.",
    });
  }
}
