import { BlockList, isIP } from "node:net";

/** Where a connection wants to go. `host` is a lower-case name without a final dot, or a bare address. */
export interface Target {
  host: string;
  port: number;
}

/** Without a port, a rule covers all of them. */
export type Rule = { port: number | undefined } & (
  | { kind: "name"; name: string; subdomains: boolean }
  | { kind: "addresses"; addresses: BlockList }
);

/** What `preset:NAME` stands for. */
export const PRESETS: Record<string, readonly string[]> = {
  npm: ["*.npmjs.org", "*.yarnpkg.com", "nodejs.org", "*.jsr.io"],
  pypi: ["*.pypi.org", "*.pythonhosted.org"],
  cargo: ["*.crates.io", "*.rust-lang.org"],
  go: ["*.golang.org", "*.go.dev"],
  maven: ["*.maven.org", "*.maven.apache.org", "*.gradle.org"],
  rubygems: ["*.rubygems.org"],
  debian: ["*.debian.org"],
  docker: ["*.docker.io", "*.docker.com", "ghcr.io", "pkg-containers.githubusercontent.com"],
  github: ["*.github.com", "*.githubusercontent.com"],
};

const NAME = /^(?=.{1,253}$)[a-z0-9_-]{1,63}(\.[a-z0-9_-]{1,63})*$/;
const family = (address: string): "ipv4" | "ipv6" => (isIP(address) === 6 ? "ipv6" : "ipv4");

/** The one spelling of a name or address, so that `0x7f.1` and `EXAMPLE.com.` are judged as what they are. */
function canonicalHost(typed: string): string | undefined {
  if (!typed || /[\s/\\?#@%]/.test(typed)) return undefined;
  const host = URL.parse(`http://${isIP(typed) === 6 ? `[${typed}]` : typed}`)?.hostname.replace(/^\[|\]$|\.$/g, "");
  return host && (isIP(host) || NAME.test(host)) ? host : undefined;
}

function splitPort(text: string): [host: string, port: number | undefined] | undefined {
  const [, bracketed, plain, digits] = /^(?:\[([^\]]+)\]|([^:]+))(?::(\d{1,5}))?$/.exec(text) ?? [];
  const port = digits === undefined ? undefined : Number(digits);
  const host = bracketed ?? plain;
  return host === undefined || port === 0 || (port ?? 0) > 65535 ? undefined : [host, port];
}

/** `example.com:443` or `[::1]:80`. */
export function parseTarget(authority: string, defaultPort?: number): Target | undefined {
  const [typed = "", port = defaultPort] = splitPort(authority) ?? [];
  const host = typed.includes(":") && !isIP(typed) ? undefined : canonicalHost(typed);
  return host && port ? { host, port } : undefined;
}

export function formatTarget({ host, port }: Target): string {
  return `${isIP(host) === 6 ? `[${host}]` : host}:${port}`;
}

function parseRule(text: string): Rule | undefined {
  const bareIpv6 = isIP(text.replace(/\/\d+$/, "")) === 6;
  const [typed = "", port] = bareIpv6 ? [text] : (splitPort(text) ?? []);
  const [, wildcard, body = "", prefix] = /^(\*\.)?([^/]+)(?:\/(\d{1,3}))?$/.exec(typed) ?? [];
  const host = canonicalHost(body);
  if (!host) return undefined;
  if (!isIP(host)) return prefix ? undefined : { kind: "name", name: host, subdomains: Boolean(wildcard), port };
  const bits = isIP(host) === 6 ? 128 : 32;
  // `10.1/16` would be read as 10.0.0.1/16.
  if (wildcard || !isIP(body) || Number(prefix ?? 0) > bits) return undefined;
  const addresses = new BlockList();
  addresses.addSubnet(host, Number(prefix ?? bits), family(host));
  return { kind: "addresses", addresses, port };
}

/** The rules that an entry stands for, or nothing if it is not one. A pasted URL counts as its host. */
export function parseEntry(entry: string): Rule[] | undefined {
  const text = entry
    .trim()
    .toLowerCase()
    .replace(/^[a-z]+:\/\/([^/]+)\/?$/, "$1");
  const preset = /^preset: ?(.+)/.exec(text)?.[1];
  const texts = preset === undefined ? [text] : Object.hasOwn(PRESETS, preset) ? PRESETS[preset] : undefined;
  const rules = texts?.map(parseRule);
  return rules?.every((rule) => rule !== undefined) ? rules : undefined;
}

export const ENTRY_FORMS = `a name, *.name, an address or a CIDR, each with an optional :port, or preset:${Object.keys(PRESETS).join("|")}`;

export function parseEntries(entries: readonly string[]): Rule[] {
  return entries.flatMap((entry) => parseEntry(entry) ?? []);
}

/** A name rule covers only names, and an address rule only addresses. `*.name` covers the name itself too. */
export function covers(rules: readonly Rule[], { host, port }: Target): boolean {
  return rules.some((rule) => {
    if (rule.port !== undefined && rule.port !== port) return false;
    if (rule.kind === "addresses") return isIP(host) !== 0 && rule.addresses.check(host, family(host));
    return host === rule.name || (rule.subdomains && host.endsWith(`.${rule.name}`));
  });
}
