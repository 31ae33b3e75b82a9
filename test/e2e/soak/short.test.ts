import { test } from "bun:test";
import { SCENARIOS } from "../../../scripts/soak/scenarios.ts";
import { trialOf } from "../../../scripts/soak/trial.ts";

// A scenario throws at the first thing lost or leaked. Each size deals every kind of its rounds once.
// Engine restarts and the memory limit are in launch/faults.test.ts and launch/states.test.ts.
test.each([
  ["attach", 8],
  ["launches", 4],
  ["disk", 6],
  ["flood", 3],
])("the %s soak, at size %d", async (name, size) => {
  await SCENARIOS[name].run(trialOf(size, 1));
});
