import { expect, test } from "bun:test";
import { shellQuote } from "../../../src/shared/text.ts";
import { inside, launchSandbox, loadDetached } from "../../support/instances.ts";
import { BEFORE_PLANTING, PLANT_ALL, PLANTS } from "../../support/plants.ts";
import { GIT_HELPERS, NEW_REPOSITORY } from "../../support/work-rig.ts";

test("status reports each kind of plant that an agent makes in a shared mount", async () => {
  await using box = await launchSandbox();
  await box.sh(`${GIT_HELPERS}${NEW_REPOSITORY}\n${BEFORE_PLANTING}`);
  await inside(box, await loadDetached(box), `bash -ec ${shellQuote(PLANT_ALL)}`);
  const { stdout, stderr } = await box.jackin(["status"]);
  expect(PLANTS.map(([, line]) => line).filter((line) => !(stdout + stderr).includes(line))).toEqual([]);
});
