import * as v from "valibot";
import { messageOf } from "../../shared/errors.ts";
import { nearest } from "../../shared/nearest.ts";
import { cleanLine } from "../../shared/text.ts";
import type { Problem, Warn } from "../config/toml.ts";
import { trustedBundle } from "../proxies/authorities.ts";
import type { Paths } from "../system/paths.ts";
import { readUntrusted } from "../untrusted/files.ts";
import { checkoutRole } from "./cache.ts";
import type { RoleManifest } from "./manifest.ts";

const OFFICIAL = { name: "claude-plugins-official", source: "anthropics/claude-plugins-official" };
const MAX_CATALOGUE_BYTES = 8 * 1024 * 1024;
const TIMEOUT_MS = 60_000;

const Catalogue = v.pipe(
  v.string(),
  v.parseJson(),
  v.object({ name: v.string(), plugins: v.array(v.object({ name: v.string() })) }),
);

/** A marketplace source is GitHub's `owner/repo`, a Git address, or the address of the catalogue itself. */
async function catalogueText(source: string, paths: Paths): Promise<string | undefined> {
  const signal = AbortSignal.timeout(TIMEOUT_MS);
  if (/^https?:.*\.json$/.test(source)) {
    const response = await fetch(source, { signal, tls: { ca: trustedBundle(process.env) } });
    if (!response.ok) throw new Error(`The server answered ${response.status}.`);
    return response.text();
  }
  if (/^[./~]/.test(source)) throw new Error("It is a path in the container.");
  const [, repository, ref] = /^([\w.-]+\/[\w.-]+)(?:[@#](.+))?$/.exec(source) ?? [];
  const [url = "", branch] = repository ? [`https://github.com/${repository}.git`, ref] : source.split("#");
  const stage = { signal, update: () => {}, warn: () => {} };
  const request = {
    cache: paths.roles,
    url,
    branch,
    commit: undefined,
    ttlMs: 0,
    staleOk: false,
    now: Date.now,
    stage,
  };
  const { folder } = await checkoutRole(request);
  return readUntrusted(folder, ".claude-plugin/marketplace.json", MAX_CATALOGUE_BYTES);
}

/** Looks each plugin up in its marketplace. One that cannot be reached gives a warning, as it proves nothing. */
export async function pluginProblems(
  { plugins, marketplaces }: RoleManifest["claude"],
  paths: Paths,
  warn: Warn,
): Promise<Problem[]> {
  const sources = marketplaces.map(({ source }) => source);
  if (plugins.some((plugin) => plugin.endsWith(`@${OFFICIAL.name}`))) sources.push(OFFICIAL.source);
  const problems: Problem[] = [];
  const offered = new Map<string, string[]>();
  let allRead = true;
  const read = async (source: string, index: number): Promise<void> => {
    try {
      const catalogue = v.safeParse(Catalogue, await catalogueText(source, paths));
      if (catalogue.success)
        offered.set(
          catalogue.output.name,
          catalogue.output.plugins.map(({ name }) => name),
        );
      else
        problems.push({ path: ["claude", "marketplaces", index, "source"], message: "has no valid marketplace.json" });
    } catch (error) {
      allRead = false;
      warn(`The marketplace ${source} could not be read, so its plugins are unchecked. ${messageOf(error)}`);
    }
  };
  await Promise.all(sources.map(read));
  for (const [index, plugin] of plugins.entries()) {
    const [name = "", marketplace = ""] = plugin.split("@");
    const names = offered.get(marketplace);
    if (names ? names.includes(name) : !allRead) continue;
    const meant = nearest(name, names ?? []);
    const message = names
      ? `names ${name}, which ${marketplace} does not offer${meant ? `; did you mean ${cleanLine(meant)}?` : ""}`
      : `needs the marketplace ${marketplace}, which no [[claude.marketplaces]] provides`;
    problems.push({ path: ["claude", "plugins", index], message });
  }
  return problems;
}
