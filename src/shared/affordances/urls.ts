import { JackinError } from "../errors.ts";
import { cleanLine } from "../text.ts";

const MAX_URL = 16 * 1024;
const SCHEMES = ["http:", "https:", "mailto:"];

/** A link that the host may open, in the one spelling that every opener reads alike. */
export function openableUrl(text: string): URL {
  const refuse = (why: string): JackinError => new JackinError("link-refused", `Link not opened: ${why}.`);
  if (text.length > MAX_URL) throw refuse("it is longer than 16 KiB");
  const url = /[\x00-\x1f\x7f]/.test(text) ? null : URL.parse(text);
  if (!url) throw refuse("it is not a valid URL");
  if (!SCHEMES.includes(url.protocol)) {
    throw refuse(`only http, https and mailto are allowed, not ${cleanLine(url.protocol.slice(0, -1), 20)}`);
  }
  // Some mail programs attach whatever host file such a field names.
  if (url.protocol === "mailto:" && [...url.searchParams.keys()].some((key) => /attach/i.test(key))) {
    throw refuse("it asks to attach a file");
  }
  // Parsing leaves these in a mailto address, and openers that are shell scripts split on them.
  return new URL(url.href.replace(/[ "]/g, encodeURIComponent));
}
