import { appendFileSync, existsSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { readText, writeAtomic } from "../../shared/files.ts";
import { shellQuote } from "../../shared/text.ts";
import { touchesMount } from "./homes.ts";
import type { Places } from "./plan.ts";

/** Copies the role's hooks to where the entrypoint runs them, without the BOM and CRs that no shell accepts. */
export function installHooks({ hooks, state, home }: Places, mounts: readonly string[]): void {
  for (const name of ["setup-once.sh", "source.sh", "preflight.sh"]) {
    const copy = join(state, "hooks", name);
    if (!existsSync(join(hooks, name))) {
      rmSync(copy, { force: true });
      continue;
    }
    // As Latin-1, so that every other byte stays as it is.
    const script = readFileSync(join(hooks, name), "latin1").replace(/^\xef\xbb\xbf/, "");
    const clean = script.includes("\0") ? script : script.replaceAll("\r\n", "\n");
    writeAtomic(copy, Buffer.from(clean, "latin1"), { mode: 0o755, durable: false });
  }
  const source = join(state, "hooks", "source.sh");
  const zshrc = join(home, ".zshrc");
  if (!existsSync(source) || touchesMount(zshrc, mounts) || readText(zshrc)?.includes(source)) return;
  appendFileSync(zshrc, `\n() { setopt local_options; local here=$PWD; source ${shellQuote(source)}; cd -q $here; }\n`);
}
