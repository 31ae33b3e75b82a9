import { warn } from "../../shared/cli/output.ts";
import { AUTHORITIES } from "../../shared/container/authorities.ts";
import { messageOf } from "../../shared/errors.ts";
import { readText, writeAtomic } from "../../shared/files.ts";

// Debian and Alpine, Fedora, SUSE.
const IMAGE_BUNDLES = [
  "/etc/ssl/certs/ca-certificates.crt",
  "/etc/pki/tls/certs/ca-bundle.crt",
  "/etc/ssl/ca-bundle.pem",
];

function imageAuthorities(): string {
  for (const path of IMAGE_BUNDLES) {
    const text = readText(path);
    if (text) return text;
  }
  return (require("node:tls") as typeof import("node:tls")).rootCertificates.join("\n");
}

/** Joins the host's extra authorities to the image's, at each start of the container. */
export function writeAuthorityBundle(): void {
  try {
    const extra = readText(AUTHORITIES.extra);
    if (extra) writeAtomic(AUTHORITIES.bundle, `${imageAuthorities()}\n${extra}`, { mode: 0o644, durable: false });
  } catch (error) {
    warn(`Could not add the host's certificate authorities: ${messageOf(error)}`);
  }
}
