import { createHash } from "node:crypto";
import { createReadStream, mkdirSync, rmSync } from "node:fs";
import { writeFile } from "node:fs/promises";
import { addAbortSignal } from "node:stream";
import { extract } from "tar";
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

function unusable({ name }: Tarball, problem: string): JackinError {
  return new JackinError("agent-integrity", `The download of ${name} ${problem}.`, {
    fix: "Nothing of it was kept. Try again; if it fails again, tell whoever runs the registry.",
  });
}

async function* verified(tarball: Tarball, body: AsyncIterable<Uint8Array>): AsyncGenerator<Uint8Array> {
  const { algorithm, digest } = expectedDigest(tarball);
  const hash = createHash(algorithm);
  let bytes = 0;
  for await (const chunk of body) {
    bytes += chunk.length;
    if (bytes > MAX_BYTES) throw unusable(tarball, "is over 4 GB");
    hash.update(chunk);
    yield chunk;
  }
  if (!hash.digest().equals(digest)) throw unusable(tarball, "does not match the registry's checksum");
}

/** Saves and verifies the archive, and only then unpacks it. Like npm, it leaves out links. */
export async function unpack(
  tarball: Tarball,
  body: AsyncIterable<Uint8Array>,
  folder: string,
  signal: AbortSignal,
): Promise<void> {
  const archive = `${folder}.tgz`;
  mkdirSync(folder, { recursive: true });
  await writeFile(archive, verified(tarball, body));
  let bytes = 0;
  let entries = 0;
  try {
    await extract({
      input: addAbortSignal(signal, createReadStream(archive, { highWaterMark: 1 << 20 })),
      cwd: folder,
      strip: 1,
      strict: true,
      preserveOwner: false,
      filter(_path, entry) {
        bytes += entry.size;
        if (bytes > MAX_BYTES || ++entries > MAX_ENTRIES) throw new Error("it is over 4 GB or 100,000 files");
        entry.mode = (entry.mode ?? 0) & 0o111 ? 0o755 : 0o644;
        return entry.type === "File";
      },
    });
  } catch (error) {
    signal.throwIfAborted();
    if (/^(ENOSPC|EDQUOT)$/.test(codeOf(error) ?? "")) throw error;
    throw unusable(tarball, `cannot be unpacked: ${messageOf(error)}`);
  }
  rmSync(archive);
}
