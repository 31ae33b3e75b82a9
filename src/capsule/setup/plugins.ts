import { join } from "node:path";
import * as v from "valibot";
import { AGENTS, type AgentName } from "../../shared/agents/registry.ts";
import { note, warn } from "../../shared/cli/output.ts";
import { readStored, writeStored } from "../../shared/files.ts";
import { withLock } from "../../shared/lock.ts";
import { run } from "../../shared/process.ts";
import { shellQuote } from "../../shared/text.ts";
import { type Places, readPlan } from "./plan.ts";

const STEP_TIMEOUT_MS = 180_000;
export const PLUGINS_FORMAT = { name: "plugin record", version: 1, schema: v.object({ steps: v.array(v.string()) }) };

/** Runs each step until it has succeeded once in this instance. A failure does not keep the agent from starting. */
export async function installPlugins(
  agent: AgentName,
  program: readonly string[],
  places: Places,
  env: Record<string, string>,
): Promise<void> {
  const steps = AGENTS[agent].pluginSteps?.(readPlan(places)) ?? [];
  if (steps.length === 0) return;
  const record = join(places.state, "setup", `${agent}-plugins.json`);
  const work = async (): Promise<void> => {
    const done = readStored(record, PLUGINS_FORMAT)?.steps ?? [];
    for (const step of steps) {
      const line = [agent, ...step].map(shellQuote).join(" ");
      if (done.includes(line)) continue;
      note(line);
      const result = await run([...program, ...step], {
        env: { ...env, GIT_TERMINAL_PROMPT: "0" },
        timeoutMs: STEP_TIMEOUT_MS,
      });
      if (result.code === 0) {
        done.push(line);
        writeStored(record, PLUGINS_FORMAT, { steps: done });
      } else {
        const output = result.timedOut ? "It took too long." : (result.stderr || result.stdout).trim().slice(-2000);
        warn(`That failed, and is tried again at the next start.\n${output}`);
      }
    }
  };
  await withLock(`${record}.lock`, work, { timeoutMs: steps.length * STEP_TIMEOUT_MS });
}
