import { dirname, join } from "node:path";
import * as v from "valibot";
import { jsonText } from "../../shared/json.ts";

export interface Pin {
  /** A version, the start of one, or an alias such as `lts/*`. */
  version: string;
  /** The file that asks for it. */
  file: string;
  /** From `packageManager`, such as `sha512.HEX`. */
  hash?: string | undefined;
}

/** A file's text; empty if there is none. */
export type Read = (path: string) => string;

const ALIASES: Record<string, string> = { nodejs: "node", golang: "go" };
const Package = jsonText(v.object({ packageManager: v.string() }));

function wordsByLine(text: string): string[][] {
  return text
    .split("\n")
    .map((line) => line.replace(/#.*/, "").trim())
    .filter(Boolean)
    .map((line) => line.split(/\s+/));
}

/** Each tool's first version. */
export function parseToolVersions(text: string): Map<string, string> {
  const tools = new Map<string, string>();
  for (const [typed = "", version] of wordsByLine(text)) {
    const name = typed.toLowerCase();
    if (version && /^\w[\w-]*$/.test(name)) tools.set(ALIASES[name] ?? name, version);
  }
  return tools;
}

function pinIn(folder: string, tool: string, read: Read): Pin | undefined {
  if (tool === "node") {
    for (const file of [join(folder, ".nvmrc"), join(folder, ".node-version")]) {
      // nvm also takes lines of KEY=VALUE.
      const [version] = wordsByLine(read(file)).find((words) => !words.join("").includes("=")) ?? [];
      if (version) return { version, file };
    }
  } else {
    const file = join(folder, "package.json");
    const parsed = v.safeParse(Package, read(file));
    const [, name, version, hash] =
      /^(\w+)@([^+]+)(?:\+(.*))?$/.exec(parsed.success ? parsed.output.packageManager.trim() : "") ?? [];
    if (version && name?.toLowerCase() === tool) return { version, file, hash };
  }
  const file = join(folder, ".tool-versions");
  const version = parseToolVersions(read(file)).get(tool);
  return version ? { version, file } : undefined;
}

/** What the nearest folder at or above `folder` asks for. `system` asks for the image's own. */
export function findPin(tool: string, folder: string, read: Read): Pin | undefined {
  // A dependency may ship the files that its authors work with.
  const pin = `${folder}/`.includes("/node_modules/") ? undefined : pinIn(folder, tool, read);
  if (pin) return pin.version.toLowerCase() === "system" ? undefined : pin;
  return folder === "/" ? undefined : findPin(tool, dirname(folder), read);
}
