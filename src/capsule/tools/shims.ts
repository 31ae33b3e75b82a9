import { mkdirSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { CONTAINER } from "../../shared/container/paths.ts";
import { SHIMS } from "../../shared/container/tools.ts";
import { homeFiles } from "../setup/homes.ts";
import { parseToolVersions } from "./pins.ts";

/** The commands of the tools that jackin fetches itself. */
export const JAVASCRIPT: Record<string, readonly string[]> = {
  node: ["node"],
  npm: ["npm", "npx"],
  pnpm: ["pnpm", "pnpx"],
  yarn: ["yarn"],
  bun: ["bun", "bunx"],
};

/** Any other tool has one command, of its own name. */
const COMMANDS: Record<string, readonly string[]> = {
  python: ["python", "python3", "pip", "pip3"],
  go: ["go", "gofmt"],
  ruby: ["ruby", "gem", "bundle", "irb", "rake"],
  rust: ["cargo", "rustc"],
  java: ["java", "javac", "jar"],
  maven: ["mvn"],
  erlang: ["erl", "erlc", "escript"],
  elixir: ["elixir", "mix", "iex"],
  uv: ["uv", "uvx"],
  awscli: ["aws"],
};

export const readFile = homeFiles("/").read;

/** For the tools that the image can fetch: JavaScript's with npm, and the rest of each `.tool-versions` with mise. */
export function installShims(folders: readonly string[], PATH: string): void {
  const listed = folders.flatMap((folder) => [...parseToolVersions(readFile(join(folder, ".tool-versions"))).keys()]);
  const others = Bun.which("mise", { PATH }) ? listed.filter((tool) => !(tool in JAVASCRIPT)) : [];
  const own = Bun.which("npm", { PATH }) ? Object.keys(JAVASCRIPT) : [];
  rmSync(SHIMS, { recursive: true, force: true });
  mkdirSync(SHIMS, { recursive: true });
  for (const tool of [...others, ...own]) {
    for (const command of JAVASCRIPT[tool] ?? COMMANDS[tool] ?? [tool]) {
      // The shell starts the tool, so that it inherits every descriptor and variable as the caller gave them.
      const resolve = `unset NODE_CHANNEL_FD; exec ${CONTAINER.capsule} tool ${tool} ${command} </dev/null`;
      const script = `#!/bin/sh\njackin_start=$(${resolve}) || exit\neval "$jackin_start"\n`;
      writeFileSync(join(SHIMS, command), script, { mode: 0o755 });
    }
  }
}
