const MACH_O_64 = 0xfeedfacf;
const HEADER = 32;
const LC_CODE_SIGNATURE = 0x1d;
const CODE_DIRECTORY = 0xfade0c02;
const SHA_256 = 2;

function findCommand(binary: Buffer, wanted: (command: Buffer) => boolean): Buffer | undefined {
  if (binary.readUInt32LE(0) !== MACH_O_64) return undefined;
  let offset = HEADER;
  for (let left = binary.readUInt32LE(16); left > 0; left--) {
    const command = binary.subarray(offset, offset + binary.readUInt32LE(offset + 4));
    if (wanted(command)) return command;
    offset += command.length;
  }
  return undefined;
}

function signatureCommand(binary: Buffer): Buffer | undefined {
  return findCommand(binary, (command) => command.readUInt32LE(0) === LC_CODE_SIGNATURE);
}

/**
 * Does what `codesign --remove-signature` does, in place. Bun signs what it compiles for arm64, but for x64 leaves
 * its own signature, which no longer fits; an Intel Mac runs an unsigned program.
 */
export function withoutSignature(binary: Buffer): Buffer {
  const signature = signatureCommand(binary);
  const segment = findCommand(binary, (command) => command.toString("latin1", 8, 19) === "__LINKEDIT\0");
  if (!signature || !segment) return binary;
  const commandBytes = binary.readUInt32LE(20) - signature.length;
  if (signature.byteOffset - binary.byteOffset !== HEADER + commandBytes)
    throw new Error("The signature is not the last command.");
  const end = signature.readUInt32LE(8);
  segment.writeBigUInt64LE(BigInt(end) - segment.readBigUInt64LE(40), 48);
  signature.fill(0);
  binary.writeUInt32LE(binary.readUInt32LE(16) - 1, 16);
  binary.writeUInt32LE(commandBytes, 20);
  return binary.subarray(0, end);
}

/**
 * What is wrong with a macOS executable's code signature, if anything. This is the check that the kernel makes:
 * every page up to the signature must have the hash that the code directory lists. `codesign` runs only on macOS.
 */
export function signatureFault(binary: Buffer): string | undefined {
  const signedBytes = signatureCommand(binary)?.readUInt32LE(8);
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
