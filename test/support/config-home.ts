import { loadConfig, loadWorkspace } from "../../src/host/config/load.ts";
import { resolvePaths } from "../../src/host/system/paths.ts";
import { Sandbox } from "./sandbox.ts";

/** A scratch home with these files in its config folder, read in this process. */
export function configHome(files: Record<string, string> = {}) {
  const sandbox = new Sandbox();
  const paths = resolvePaths(sandbox.env);
  for (const [name, text] of Object.entries(files)) sandbox.write(`${paths.config}/${name}`, text);
  const warnings: string[] = [];
  const warn = (text: string) => void warnings.push(text);
  const config = () => loadConfig(paths, warn);
  return Object.assign(sandbox, {
    paths,
    warnings,
    warn,
    config,
    workspace: async (name: string) => loadWorkspace(paths, await config(), name, warn),
    read: (name: string) => Bun.file(`${paths.config}/${name}`).text(),
  });
}

/** Commits these files to the repository at `name` in the sandbox, making it if need be. Gives the commit. */
export function commitFiles(sandbox: Sandbox, name: string, files: Record<string, string>): Promise<string> {
  for (const [path, text] of Object.entries(files)) sandbox.write(`${name}/${path}`, text);
  return sandbox.sh("git init -q && git add -A && git commit -qm change && git rev-parse HEAD", {
    cwd: `${sandbox.root}/${name}`,
  });
}

/** A stand-in for the 1Password CLI that answers with the field's name and the account, and knows no item `missing`. */
export function installOp(sandbox: Sandbox): void {
  const script = `#!/bin/sh
[ "$1 $2" = "read --no-newline" ] || exit 64
for reference; do :; done
case "$reference" in */missing/*) echo '[ERROR] "missing" is not an item' >&2; exit 1;; esac
case "$3" in --account=*) printf '%s:' "\${3#*=}";; esac
printf 'secret-%s' "\${reference##*/}"
`;
  sandbox.write("bin/op", script, 0o755);
}
