import { JackinError } from "../../shared/errors.ts";
import { readText } from "../../shared/files.ts";
import type { Upstream } from "../../shared/gateway/config.ts";
import { registerSecret } from "../../shared/trace.ts";

type Env = Record<string, string | undefined>;

const AUTHORITY_VARIABLES = ["NODE_EXTRA_CA_CERTS", "SSL_CERT_FILE", "CURL_CA_BUNDLE", "REQUESTS_CA_BUNDLE"];
const CERTIFICATE = /-----BEGIN CERTIFICATE-----[^-]+-----END CERTIFICATE-----/g;

function either(env: Env, name: string): string | undefined {
  return env[name.toLowerCase()]?.trim() || env[name]?.trim() || undefined;
}

function proxyUrl(env: Env, name: string): string | undefined {
  const typed = either(env, name);
  if (!typed) return undefined;
  const url = URL.parse(typed.includes("://") ? typed : `http://${typed}`);
  if (url?.protocol !== "http:" && url?.protocol !== "https:") {
    throw new JackinError("bad-proxy", `${name} is not the URL of an HTTP proxy.`, {
      fix: "Write it like http://proxy.example:8080, or unset it.",
    });
  }
  registerSecret(url.password);
  return url.href;
}

/** The operator's proxy and extra certificate authorities, as their environment gives them now. */
export function readUpstream(env: Env): Upstream {
  const files = new Set(AUTHORITY_VARIABLES.flatMap((name) => env[name] || []));
  const certificates = new Set([...files].flatMap((path) => readText(path)?.match(CERTIFICATE) ?? []));
  return {
    httpsProxy: proxyUrl(env, "HTTPS_PROXY"),
    httpProxy: proxyUrl(env, "HTTP_PROXY"),
    noProxy: (either(env, "NO_PROXY") ?? "").split(/[\s,]+/).filter(Boolean),
    authorities: certificates.size > 0 ? `${[...certificates].join("\n")}\n` : undefined,
  };
}
