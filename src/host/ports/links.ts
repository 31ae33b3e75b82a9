import { readPair } from "./pairs.ts";

const LOOPBACK = /^((.+\.)?localhost\.?|127\.0\.0\.1|0\.0\.0\.0|\[::1?\])$/;
const RETURN_FIELD = /redirect|callback|return|continue|next/i;
/** A sign-in page may carry the real request, with its callback, in a field of its own. */
const MAX_NESTING = 2;

/** The port of a web link to `localhost`, under any of its names. */
export function localPort(url: URL): number | undefined {
  if (!/^https?:$/.test(url.protocol) || !LOOPBACK.test(url.hostname)) return undefined;
  return Number(url.port || (url.protocol === "https:" ? 443 : 80)) || undefined;
}

/** The same link, for the host's side of its forward. */
export function atHostPort(url: URL, hostPort: number): URL {
  const moved = new URL(url);
  moved.port = String(hostPort);
  // Browsers refuse the wildcard addresses that servers print, and the host may have no IPv6.
  if (/^(0\.|\[)/.test(moved.hostname)) moved.hostname = "localhost";
  return moved;
}

/** The local port to which a sign-in link sends the browser back. */
export function callbackPort(url: URL, depth = 0): number | undefined {
  for (const [name, value] of url.searchParams) {
    if (!RETURN_FIELD.test(name)) continue;
    if (/port$/i.test(name)) return readPair(value)?.port;
    const target = URL.parse(value, "https://relative.invalid");
    const port = target && (localPort(target) ?? (depth < MAX_NESTING && callbackPort(target, depth + 1)));
    if (port) return port;
  }
  return undefined;
}
