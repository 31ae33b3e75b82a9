import { extname } from "node:path";
import { cleanLine } from "../../shared/text.ts";

/** Of a file system's 255, with room for a collision suffix. */
const MAX_NAME_BYTES = 240;
const MAX_EXTENSION = 16;

/** A name that stays in its folder, shows what it is, and is not hidden. */
export function safeName(given: string): string {
  const name = cleanLine(given.replace(/[\p{Cc}/\\:]/gu, "_")).replace(/^[.\s]+|[.\s]+$/g, "");
  const extension = extname(name).length > MAX_EXTENSION ? "" : extname(name);
  const stem = Buffer.alloc(MAX_NAME_BYTES - Buffer.byteLength(extension));
  const written = stem.write(name.slice(0, name.length - extension.length));
  return stem.toString("utf8", 0, written) + extension || "jackin-export.bin";
}

/** `report.txt`, then `report-1.txt` and so on. */
export function numbered(name: string, attempt: number): string {
  const extension = extname(name);
  return attempt === 0 ? name : `${name.slice(0, name.length - extension.length)}-${attempt}${extension}`;
}

/** Kinds that a desktop shows and never runs. A list of the dangerous kinds could not be complete. */
const DOCUMENT =
  /\.(txt|md|markdown|rst|log|json|jsonl|ya?ml|toml|csv|tsv|diff|patch|pdf|docx|xlsx|pptx|png|jpe?g|gif|webp|tiff?|bmp|avif|heic|mp[34]|m4a|mov|webm|wav|ogg|flac)$/i;
/** These open in the browser, like a link. */
const PAGE = /\.(html?|svg)$/i;
/** Scripts, ELF, PE and Mach-O programs, and launchers: some openers go by content and not by name. */
const RUNNABLE = /^(\xef\xbb\xbf)?(#!|\x7fELF|MZ|[\xce\xcf]\xfa\xed\xfe|\xca\xfe\xba\xbe)|\[Desktop Entry\]/;

/** Whether the host may open a file with this name and these first bytes. */
export function isSafeToOpen(name: string, head: Buffer, linksAllowed: boolean): boolean {
  return (DOCUMENT.test(name) || (linksAllowed && PAGE.test(name))) && !RUNNABLE.test(head.toString("latin1"));
}
