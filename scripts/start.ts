// Builds jackin and runs `jackin load` with this script's arguments.
import { existsSync } from "node:fs";
import { connectEngine } from "../src/host/engine/connect.ts";
import { resolvePaths } from "../src/host/system/paths.ts";
import { note, printError } from "../src/shared/cli/output.ts";
import { codeOf, JackinError, toJackinError } from "../src/shared/errors.ts";
import { OPEN_ENGINE, PrivateEngine } from "./engine/private-engine.ts";
import { JACKIN } from "./lib/root.ts";
import { step } from "./lib/script.ts";

async function lacksEngine(): Promise<boolean> {
  // An engine that the user named is theirs to mend, and jackin says how.
  if (process.env.DOCKER_HOST || process.env.DOCKER_CONTEXT) return false;
  try {
    await connectEngine(resolvePaths()).info();
    return false;
  } catch (error) {
    return codeOf(error) === "no-engine";
  }
}

async function startPrivateEngine(): Promise<string> {
  if (process.getuid?.() !== 0 || !existsSync("/etc/debian_version")) {
    const choices =
      process.platform === "darwin"
        ? "Docker Desktop, OrbStack or Colima"
        : "Docker Engine (on Debian and Ubuntu, the package docker.io)";
    throw new JackinError("no-engine", "No Docker engine is running.", {
      fix: `Install and start ${choices}, then try again.`,
    });
  }
  note("No Docker engine is running, so jackin gets a private one. The first start takes a few minutes.");
  const engine = new PrivateEngine(OPEN_ENGINE);
  await engine.up();
  note(`Other jackin commands reach it after: export DOCKER_HOST=${engine.host}`);
  note(`Stop it with: npx bun run engine down --name ${OPEN_ENGINE}`);
  return engine.host;
}

try {
  await step(["scripts/build.ts"]);
  const env = (await lacksEngine()) ? { ...process.env, DOCKER_HOST: await startPrivateEngine() } : process.env;
  // Package scripts run in the checkout; npx records where the user stood.
  const cwd = process.env.INIT_CWD;
  // Ctrl+C is for jackin, which must be left time to clean up.
  process.on("SIGINT", () => {});
  const stdio: ["inherit", "inherit", "inherit"] = ["inherit", "inherit", "inherit"];
  process.exit(await Bun.spawn([JACKIN, "load", ...process.argv.slice(2)], { cwd, env, stdio }).exited);
} catch (thrown) {
  const error = toJackinError(thrown);
  printError(error, false);
  process.exit(error.exit);
}
