import attach from "./attach.ts";
import disk from "./disk.ts";
import engine from "./engine.ts";
import flood from "./flood.ts";
import launches from "./launches.ts";
import memory from "./memory.ts";
import type { Scenario } from "./trial.ts";

/** `size` is that of a full run: rounds, or for the flood seconds. */
export const SCENARIOS: Record<string, { run: Scenario; size: number }> = {
  attach: { run: attach, size: 1000 },
  launches: { run: launches, size: 200 },
  engine: { run: engine, size: 12 },
  disk: { run: disk, size: 24 },
  memory: { run: memory, size: 12 },
  flood: { run: flood, size: 1800 },
};
