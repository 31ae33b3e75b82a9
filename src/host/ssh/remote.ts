export type Remote =
  | { kind: "ssh"; host: string; port: number | undefined }
  | { kind: "web"; host: string }
  /** A folder, or a transport of which we know nothing. */
  | { kind: "other" };

/** The name goes to `ssh -G` and into a configuration file, and an agent may have written it. */
const PLAIN_HOST = /^\w[\w.-]*$/;

export function parseRemote(url: string): Remote {
  const full = /^[a-z+]+:\/\//i.test(url) ? URL.parse(url) : undefined;
  const host = full?.hostname ?? /^(?:[^/@:]+@)?([^/:]+):(?!:|\/\/)/.exec(url)?.[1] ?? "";
  if (!PLAIN_HOST.test(host)) return { kind: "other" };
  if (!full || /ssh/.test(full.protocol)) return { kind: "ssh", host, port: Number(full?.port) || undefined };
  return /^https?:$/.test(full.protocol) ? { kind: "web", host: full.host } : { kind: "other" };
}
