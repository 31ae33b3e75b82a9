import { defaultUrl } from "registry-url";
import * as v from "valibot";
import type { AgentPackage } from "../../shared/agents/agent.ts";
import { JackinError, messageOf } from "../../shared/errors.ts";
import { readText } from "../../shared/files.ts";
import { jsonText } from "../../shared/json.ts";
import { trace } from "../../shared/trace.ts";
import { trustedBundle } from "../proxies/authorities.ts";
import { authorizationFor, type NpmConfig, registryOf } from "./npmrc.ts";

const MAX_LISTING_BYTES = 256 * 1024 * 1024;
const MAX_VERSIONS_BACK = 50;

// A version becomes a folder's name.
const Version = v.pipe(v.string(), v.regex(/^\d+\.\d+\.\d+[\w.+-]{0,100}$/));

// Versions are checked one by one, as they are needed: some packages have ten thousand.
const Listing = v.object({
  "dist-tags": v.optional(v.object({ latest: v.optional(v.string()) }), {}),
  versions: v.optional(v.record(v.string(), v.unknown()), {}),
});
type Listing = v.InferOutput<typeof Listing>;

const Published = v.object({
  version: Version,
  optionalDependencies: v.optional(v.record(v.string(), v.string()), {}),
  dist: v.object({
    tarball: v.pipe(v.string(), v.url()),
    integrity: v.optional(v.string()),
    shasum: v.optional(v.string()),
  }),
});
type Published = v.InferOutput<typeof Published>;

export interface Tarball {
  /** The package that holds the files. */
  name: string;
  /** The version that users know the agent by. */
  version: string;
  dist: Published["dist"];
}

function published(listing: Listing, version: string): Published | undefined {
  const parsed = v.safeParse(Published, listing.versions[version]);
  return parsed.success ? parsed.output : undefined;
}

/** The latest, then earlier releases: a mirror may have a release before it has that release's Linux build. */
function candidates(listing: Listing): string[] {
  const latest = listing["dist-tags"].latest;
  if (latest === undefined || !v.is(Version, latest)) return [];
  const earlier = Object.keys(listing.versions)
    .filter((version) => v.is(Version, version) && (latest.includes("-") || !version.includes("-")))
    .filter((version) => Bun.semver.order(version, latest) < 0)
    .sort((a, b) => Bun.semver.order(b, a));
  return [latest, ...earlier.slice(0, MAX_VERSIONS_BACK)];
}

/** A client of the npm registries that the user has configured. */
export class Registry {
  readonly #listings = new Map<string, Listing>();

  /** `patienceMs` is how long a server may stay silent. */
  constructor(
    private readonly config: NpmConfig,
    private readonly signal: AbortSignal,
    private readonly patienceMs: number,
  ) {}

  async resolve(wanted: AgentPackage): Promise<Tarball> {
    const listing = await this.#listing(wanted.name);
    for (const candidate of wanted.version ? [wanted.version] : candidates(listing)) {
      const release = published(listing, candidate);
      if (!release) continue;
      if (!wanted.build) return { name: wanted.name, version: release.version, dist: release.dist };
      const range = release.optionalDependencies[wanted.build];
      if (range === undefined) continue;
      const [, name = wanted.build, version = range] = /^npm:(.+)@([^@]+)$/.exec(range) ?? [];
      const build = published(await this.#listing(name), version);
      if (build) return { name, version: release.version, dist: build.dist };
    }
    const what = `${wanted.build ?? wanted.name}${wanted.version ? ` ${wanted.version}` : ""}`;
    throw new JackinError("agent-unavailable", `${this.#registry(wanted.name).host} has no release of ${what}.`, {
      fix: "Have that registry mirror the package, or name another registry in ~/.npmrc.",
    });
  }

  /** `onProgress` gets the bytes so far, and the total if it is known. */
  download(tarball: Tarball, onProgress: (bytes: number, total: number) => void): AsyncGenerator<Uint8Array> {
    const registry = this.#registry(tarball.name);
    const listed = new URL(tarball.dist.tarball);
    // A mirror may list the public registry's addresses; npm, too, fetches those from the mirror.
    const url = listed.host === new URL(defaultUrl).host ? new URL(`.${listed.pathname}`, registry) : listed;
    return this.#get(url, registry, "*/*", onProgress);
  }

  #registry(name: string): URL {
    const address = registryOf(this.config, name);
    const url = URL.parse(address);
    if (url && /^https?:$/.test(url.protocol)) return url;
    throw new JackinError("bad-registry", `The npm registry "${address}" is not an http or https address.`, {
      fix: "Correct it in ~/.npmrc or npm_config_registry.",
    });
  }

  async #listing(name: string): Promise<Listing> {
    const known = this.#listings.get(name);
    if (known) return known;
    const registry = this.#registry(name);
    const unusable = (): JackinError =>
      new JackinError("bad-registry", `${registry.host} did not answer with a package listing for ${name}.`, {
        fix: "Check the registry in ~/.npmrc, and whether this network wants you to sign in.",
      });
    const chunks: Uint8Array[] = [];
    const accept = "application/vnd.npm.install-v1+json; q=1.0, application/json; q=0.8, */*";
    const limit = (bytes: number): void => {
      if (bytes > MAX_LISTING_BYTES) throw unusable();
    };
    for await (const chunk of this.#get(new URL(name.replace("/", "%2f"), registry), registry, accept, limit)) {
      chunks.push(chunk);
    }
    const parsed = v.safeParse(jsonText(Listing), Buffer.concat(chunks).toString());
    if (!parsed.success) throw unusable();
    this.#listings.set(name, parsed.output);
    return parsed.output;
  }

  async *#get(
    url: URL,
    registry: URL,
    accept: string,
    onProgress: (bytes: number, total: number) => void,
  ): AsyncGenerator<Uint8Array> {
    const { config } = this;
    const authorization =
      authorizationFor(config, url) ??
      (url.origin === registry.origin ? authorizationFor(config, registry) : undefined);
    const ca = [config.cafile ? readText(config.cafile) : config.ca, trustedBundle(process.env)]
      .filter(Boolean)
      .join("\n");
    const direct = config.noproxy
      ?.split(/[\s,]+/)
      .some((host) => host && `.${url.hostname}`.endsWith(`.${host.replace(/^\./, "")}`));
    const proxy = direct ? undefined : [config["https-proxy"], config.proxy].find((value) => value?.includes("://"));
    const silent = new AbortController();
    const timer = setTimeout(() => silent.abort(new Error("it stopped answering")), this.patienceMs);
    try {
      const response = await fetch(url.origin + url.pathname + url.search, {
        headers: { accept, ...(authorization && { authorization }) },
        signal: AbortSignal.any([this.signal, silent.signal]),
        tls: { ...(ca && { ca }), rejectUnauthorized: config["strict-ssl"] !== "false" },
        ...(proxy && { proxy }),
      });
      trace(() => ({ kind: "http", summary: `GET ${url.origin}${url.pathname} → ${response.status}` }));
      if (!response.ok) throw refusal(url, response.status);
      const total = Number(response.headers.get("content-length"));
      let bytes = 0;
      for await (const chunk of response.body ?? []) {
        timer.refresh();
        bytes += chunk.length;
        onProgress(bytes, total);
        yield chunk;
      }
    } catch (cause) {
      this.signal.throwIfAborted();
      if (cause instanceof JackinError) throw cause;
      throw new JackinError("registry-unreachable", `The npm registry ${url.host} is out of reach.`, {
        detail: messageOf(cause),
        fix: "Check the network, HTTPS_PROXY, NODE_EXTRA_CA_CERTS, and the registry and proxy in ~/.npmrc.",
        cause,
      });
    } finally {
      clearTimeout(timer);
      silent.abort();
    }
  }
}

function refusal(url: URL, status: number): JackinError {
  const fixes: Record<number, string> = {
    401: `Sign in with \`npm login\`, or set //${url.host}/:_authToken in ~/.npmrc.`,
    403: "Check that your token in ~/.npmrc may read this package.",
    404: "Have that registry mirror the package, or name another registry in ~/.npmrc.",
  };
  return new JackinError(
    "registry-refused",
    `${url.host} answered ${status} for ${url.pathname.replace("%2f", "/")}.`,
    {
      fix: fixes[status] ?? "Try again later.",
    },
  );
}
