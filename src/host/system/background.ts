import { dirname } from "node:path";
import { resolvePaths } from "./paths.ts";

/** Runs one of jackin's own hidden commands in a process that outlives this one and its terminal. */
export function runInBackground(...args: string[]): void {
  const self = Bun.isStandaloneExecutable ? [process.execPath] : [process.execPath, Bun.main];
  // It must not hold on to this working directory, against which these two may be relative.
  const { root, config } = resolvePaths();
  const env = { ...process.env, JACKIN_HOME_DIR: dirname(root), JACKIN_CONFIG_DIR: config };
  Bun.spawn([...self, ...args], { cwd: "/", env, detached: true, stdio: ["ignore", "ignore", "ignore"] }).unref();
}
