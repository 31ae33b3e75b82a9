import { appendFileSync, existsSync, rmSync, writeFileSync } from "node:fs";
import { writeAll } from "../../shared/cli/output.ts";
import { CONTAINER } from "../../shared/container/paths.ts";
import { SETUP_DUE, SETUP_LOG, TOOLS_FORMAT, toolsPlanPath } from "../../shared/container/tools.ts";
import { messageOf } from "../../shared/errors.ts";
import { readStored, readText } from "../../shared/files.ts";
import { acquireLock } from "../../shared/lock.ts";
import { run } from "../../shared/process.ts";

/** Holds the exit status. It goes with the container, as does most of what set-up installs. */
const SETUP_RESULT = `${CONTAINER.run}/setup.status`;

const PATIENCE_MS = 24 * 60 * 60_000;

function commands(): string[][] {
  return readStored(toolsPlanPath(CONTAINER.config), TOOLS_FORMAT)?.setup ?? [];
}

/** At each start of the container: what has not succeeded yet is due again. */
export function scheduleSetUp(): void {
  if (commands().length === 0 || readText(SETUP_RESULT) === "0") return;
  for (const path of [SETUP_RESULT, SETUP_LOG]) rmSync(path, { force: true });
  writeFileSync(SETUP_DUE, "");
}

/** Its output goes to a file, so that a server which it leaves in the background holds up nobody. */
async function runLogged(argv: readonly string[], cwd: string): Promise<number> {
  const logged = ["/bin/sh", "-c", `exec "$@" >>${SETUP_LOG} 2>&1`, "sh", ...argv];
  try {
    return (await run(logged, { cwd })).code;
  } catch (error) {
    appendFileSync(SETUP_LOG, `${messageOf(error)}\n`);
    return 1;
  }
}

async function runOnce(workdir: string): Promise<number> {
  using _lock = await acquireLock(`${SETUP_RESULT}.lock`, { timeoutMs: PATIENCE_MS });
  if (existsSync(SETUP_RESULT)) return Number(readText(SETUP_RESULT));
  writeFileSync(SETUP_LOG, "");
  let status = 0;
  for (const argv of commands()) status ||= await runLogged(argv, workdir);
  writeFileSync(SETUP_RESULT, String(status));
  rmSync(SETUP_DUE, { force: true });
  return status;
}

/** Runs the set-up commands, or waits for whoever does, and shows their output. Gives the first failure's status. */
export async function setUpProject(workdir: string): Promise<number> {
  const status = runOnce(workdir);
  let shown = 0;
  for (let ended = false; !ended; ) {
    ended = await Promise.race([status.then(() => true), Bun.sleep(100).then(() => false)]);
    const fresh = existsSync(SETUP_LOG) ? await Bun.file(SETUP_LOG).slice(shown).bytes() : new Uint8Array();
    shown += fresh.length;
    writeAll(1, fresh);
  }
  return status;
}
