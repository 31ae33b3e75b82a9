const MACH_O_64 = 0xfeedfacf;
const LC_CODE_SIGNATURE = 0x1d;
const CODE_DIRECTORY = 0xfade0c02;
const SHA_256 = 2;

function signatureOffset(binary: Buffer): number | undefined {
  if (binary.readUInt32LE(0) !== MACH_O_64) return undefined;
  let command = 32;
  for (let left = binary.readUInt32LE(16); left > 0; left--) {
    if (binary.readUInt32LE(command) === LC_CODE_SIGNATURE) return binary.readUInt32LE(command + 8);
    command += binary.readUInt32LE(command + 4);
  }
  return undefined;
}

/**
 * What is wrong with a macOS executable's code signature, if anything. This is the check that the kernel makes:
 * every page up to the signature must have the hash that the code directory lists. `codesign` runs only on macOS.
 */
export function signatureFault(binary: Buffer): string | undefined {
  const signedBytes = signatureOffset(binary);
  if (signedBytes === undefined) return "it has no signature";
  const blobs = binary.subarray(signedBytes);
  const directory = Array.from({ length: blobs.readUInt32BE(8) }, (_, slot) =>
    blobs.subarray(blobs.readUInt32BE(16 + slot * 8)),
  ).find((blob) => blob.readUInt32BE(0) === CODE_DIRECTORY && blob[37] === SHA_256);
  if (!directory) return "it has no SHA-256 code directory";
  if (directory.readUInt32BE(32) !== signedBytes) return "the signature does not cover the whole file";
  const pageSize = 2 ** directory.readUInt8(39);
  for (let page = 0; page * pageSize < signedBytes; page++) {
    const listed = directory.readUInt32BE(16) + page * 32;
    const content = binary.subarray(page * pageSize, Math.min((page + 1) * pageSize, signedBytes));
    if (Bun.SHA256.hash(content, "hex") !== directory.toString("hex", listed, listed + 32))
      return `page ${page} has changed`;
  }
  return undefined;
}
