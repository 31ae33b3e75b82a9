import { afterAll, expect, test } from "bun:test";
import { mayExit } from "../../../src/capsule/work/gate.ts";
import { readCheckouts } from "../../../src/host/isolation/records.ts";
import { readStored, writeStored } from "../../../src/shared/files.ts";
import { Signal } from "../../../src/shared/signal.ts";
import { EXIT_ACTION_FORMAT, PLAN_FORMAT } from "../../../src/shared/work/report.ts";
import { UiRig } from "../../support/ui-rig.ts";
import { WorkRig } from "../../support/work-rig.ts";

const work = await WorkRig.isolated();
afterAll(() => work.dispose());
await work.agent("save c 1; touch notes.txt");
writeStored(`${work.home}/plan.json`, PLAN_FORMAT, {
  checkouts: [{ ...readCheckouts(work.site)[0], dst: work.folder }],
  shared: [],
});
const answer = () => readStored(`${work.home}/exit-action.json`, EXIT_ACTION_FORMAT)?.action;

async function lastTabEnds(policy = "ask") {
  const rig = new UiRig();
  await rig.attach();
  const clients = { active: {}, detached: new Signal() };
  const opened = new Promise((resolve) => rig.ui.dialogs.changed.on(resolve));
  const allowed = mayExit({
    ui: rig.ui,
    sessions: rig.sessions,
    clients,
    policy,
    folders: { plan: work.home, state: work.home },
  });
  await Promise.race([opened, allowed]);
  await rig.settle();
  return { rig, clients, allowed };
}

const DOWN = "\x1b[B";

test("inspecting returns to the dialog, and discard is recorded", async () => {
  const { rig, allowed } = await lastTabEnds();
  expect(rig.text).toContain("1 changed · 1 unpushed");
  await rig.type(DOWN, "\r");
  expect(rig.text).toContain("?? notes.txt");
  await rig.type("\r", DOWN, DOWN, "\r");
  expect([await allowed, answer()]).toEqual([true, "discard"]);
});

test("a cancelled picker returns to the dialog, and a new agent keeps the daemon up", async () => {
  const { rig, allowed } = await lastTabEnds();
  await rig.type("\r", "\x1b");
  expect(rig.text).toContain("Unsaved work");
  await rig.type("\r", "\r");
  expect([await allowed, answer(), rig.ui.dialogs.top]).toEqual([false, undefined, undefined]);
});

test("Esc and a closed terminal keep", async () => {
  const first = await lastTabEnds();
  await first.rig.type("\x1b");
  expect([await first.allowed, answer()]).toEqual([true, "keep"]);
  const second = await lastTabEnds();
  second.clients.active = undefined;
  second.clients.detached.emit();
  expect([await second.allowed, answer()]).toEqual([true, "keep"]);
});

test("another policy asks nothing, and drops an answer that a pane wrote", async () => {
  work.write("home/exit-action.json", '{"version":1,"action":"discard"}');
  expect([await (await lastTabEnds("keep")).allowed, answer()]).toEqual([true, undefined]);
});
