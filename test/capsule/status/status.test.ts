import { describe, expect, test } from "bun:test";
import { statusRig } from "./rig.ts";

const IDLE = "› Ask\n  ? for shortcuts";
const WORKING = "› Ask\n  esc to interrupt";
const BLOCKED = "› 1. Yes\n  2. No\n  Press enter to confirm or esc to cancel";
const INTERRUPTED = `■ Conversation interrupted\n${IDLE}`;
const HOUR = 3_600_000;

describe("reports", () => {
  test("count at once, outrank the screen, and stand however long a turn takes", async () => {
    const codex = (await statusRig()).open("codex");
    codex.report("working");
    expect(codex.status.state).toBe("working");
    codex.show(BLOCKED, HOUR);
    expect(codex.status.state).toBe("working");
    codex.report(`blocked:msg=${btoa("May I?")}`);
    expect(codex.status).toMatchObject({ state: "blocked", message: "May I?", outcome: null });
    codex.report("clear");
    codex.show(WORKING);
    expect(codex.status).toMatchObject({ state: "working", message: null });
  });

  test.each([
    ["done", "done", "finished"],
    ["error", "done", "failed"],
    ["idle", "idle", "interrupted"],
  ])("%s ends a turn as %s, %s", async (word, state, outcome) => {
    const codex = (await statusRig()).open("codex");
    for (const report of ["idle", "working", word]) codex.report(report);
    codex.show(IDLE, HOUR);
    codex.report("idle");
    expect(codex.status).toMatchObject({ state, outcome, turns: 1 });
  });

  test("a dialog before the first report is no turn", async () => {
    const codex = (await statusRig()).open("codex");
    codex.show(BLOCKED);
    codex.report("idle");
    expect(codex.status).toMatchObject({ state: "idle", outcome: null, turns: 0 });
  });

  test("a task's end is not the agent's, but a task that waits blocks it", async () => {
    const kimi = (await statusRig()).open("kimi");
    const reports = ["working", "done:id=a", "blocked:id=b/c", "clear:id=b", "sleeping", "done"];
    const states = reports.map((report) => {
      kimi.report(report);
      return kimi.status.state;
    });
    expect(states).toEqual(["working", "working", "blocked", "working", "working", "done"]);
  });

  test("a hook that misses an interrupt, or a dialog, is corrected by the screen", async () => {
    const codex = (await statusRig()).open("codex");
    codex.hook("working");
    codex.show(BLOCKED);
    expect(codex.status.state).toBe("blocked");
    codex.show(WORKING, HOUR);
    expect(codex.status.state).toBe("working");
    codex.show(INTERRUPTED);
    expect(codex.status).toMatchObject({ state: "idle", outcome: "interrupted" });
    codex.show(INTERRUPTED.replace("Ask", "typing"), 200);
    expect(codex.status).toMatchObject({ state: "idle", turns: 1 });
  });
});

describe("the screen alone", () => {
  test("each change shows within a second", async () => {
    const codex = (await statusRig()).open("codex");
    const states = ["starting", IDLE, WORKING, BLOCKED, WORKING, IDLE, WORKING, INTERRUPTED].map((screen) => {
      codex.show(screen);
      return codex.status.state;
    });
    expect(states).toEqual(["unknown", "idle", "working", "blocked", "working", "done", "working", "idle"]);
  });

  test("a flicker, or a view that hides the cues, ends no turn", async () => {
    const codex = (await statusRig()).open("codex");
    codex.show(WORKING);
    codex.show(IDLE, 200);
    codex.show(WORKING);
    codex.show("a pager", 5000);
    expect(codex.status).toMatchObject({ state: "working", turns: 0 });
    codex.show("a pager", 11_000);
    expect(codex.status).toMatchObject({ state: "unknown", turns: 0 });
    codex.show(IDLE);
    expect(codex.status).toMatchObject({ state: "done", turns: 1 });
  });

  test("a quiet pane is never looked at", async () => {
    const { rig, board, open } = await statusRig();
    const codex = open("codex");
    codex.show(IDLE, 5000);
    let looks = 0;
    board.tracker(codex.pane).look = () => looks++;
    rig.clock.advance(HOUR);
    expect(looks).toBe(0);
    codex.show(WORKING);
    expect(looks).toBe(1);
  });
});

describe("a prompt that is handed over", () => {
  test("hides the turn before it", async () => {
    const { board, open } = await statusRig();
    const codex = open("codex");
    codex.report("done");
    board.expectTurn(codex.pane);
    codex.show(IDLE, 3000);
    expect(codex.status).toMatchObject({ state: "working", outcome: null, turns: 1 });
    codex.report("working");
    codex.report("done");
    expect(codex.status).toMatchObject({ state: "done", outcome: "finished", turns: 2 });
  });

  test("waits out a slow start, its spinner, and the idle that ends it", async () => {
    const { board, open } = await statusRig();
    const codex = open("codex");
    board.expectTurn(codex.pane, true);
    codex.show("running the role's hooks", HOUR);
    codex.show(WORKING);
    codex.report("idle");
    codex.show(IDLE, 10_000);
    expect(codex.status).toMatchObject({ state: "working", outcome: null });
    codex.report("blocked");
    expect(codex.status.state).toBe("blocked");
  });

  test("does not stay working if no turn follows", async () => {
    const { board, open } = await statusRig();
    const codex = open("codex");
    codex.report("done");
    board.expectTurn(codex.pane);
    codex.show(IDLE, 6000);
    expect(codex.status).toMatchObject({ state: "idle", outcome: "interrupted", turns: 1 });
  });

  test("that answers a question hides it, unless it is still asked", async () => {
    const { board, open } = await statusRig();
    const codex = open("codex");
    codex.show(BLOCKED);
    board.expectTurn(codex.pane);
    codex.show(BLOCKED);
    expect(codex.status.state).toBe("working");
    codex.show(BLOCKED, 6000);
    expect(codex.status.state).toBe("blocked");
  });
});

describe("attention", () => {
  test("a tab shows its most urgent pane, and done lasts until it is seen", async () => {
    const { rig, board, open } = await statusRig();
    const codex = open("codex");
    await rig.type("\x02", "n");
    const split = rig.ui.desk.split({ kind: "agent", agent: "claude" }, "right");
    await rig.type("\x02", "p");
    const glyph = async (print: () => void) => {
      print();
      await rig.settle();
      return /[●○▶◆]/.exec(rig.screen.lines()[0])?.[0];
    };
    expect(await glyph(() => {})).toBeUndefined();
    expect(await glyph(() => codex.report("idle"))).toBe("◆");
    expect(await glyph(() => split.print("\x1b]7501;state=working\x07"))).toBe("▶");
    expect(await glyph(() => codex.report("done"))).toBe("○");
    expect(await glyph(() => split.print("\x1b]7501;state=blocked\x07"))).toBe("●");
    await rig.type("\x02", "n");
    expect(board.of(codex.pane)).toMatchObject({ state: "idle", outcome: "finished" });
  });

  test("the action goes to blocked panes, the longest waiting first, then to done and unread ones", async () => {
    const { rig, open } = await statusRig();
    const [rang, done, later, earlier] = ["amp", "kimi", "codex", "claude"].map(open);
    await rig.print("\x07", rang.pane);
    for (const [{ report }, state] of [
      [done, "done"],
      [earlier, "blocked"],
      [later, "blocked"],
    ]) {
      report(state);
      await rig.settle();
    }
    expect(rang.status.unread).toBe(true);
    const visited = [];
    for (let step = 0; step < 6; step++) {
      await rig.type("\x02", "a");
      visited.push(rig.pane.agent);
    }
    expect(visited).toEqual(["claude", "codex", "kimi", "claude", "codex", "amp"]);
    expect(rang.status.unread).toBe(false);
  });

  test("the desktop hears once of each unseen change, and of the last one that the rate limit held", async () => {
    const { rig, open } = await statusRig();
    const codex = open("codex");
    const bodies = () => rig.emitted("notify").map(({ body }) => body);
    for (const report of ["blocked", "working", `blocked:msg=${btoa("Run it?")}`]) codex.report(report);
    await rig.print("\x1b]9;4;1;50\x07", codex.pane);
    await rig.settle(500);
    expect(rig.emitted("notify")).toEqual([{ title: "app · Codex", body: "Needs you: Run it?" }]);
    for (const report of ["working", "done", "working", `error:msg=${btoa("Overloaded")}`]) codex.report(report);
    await rig.settle(500);
    expect(bodies()).toHaveLength(1);
    await rig.settle(5000);
    await rig.print("\x1b]7501;state=working\x07\x1b]9;In its own words\x07\x1b]7501;state=done\x07", codex.pane);
    await rig.settle(5000);
    expect(bodies()).toEqual(["Needs you: Run it?", "Failed: Overloaded", "In its own words"]);
  });

  test("a pane in view notifies only while the window has lost the focus", async () => {
    const { rig, open } = await statusRig();
    const codex = open("codex");
    await rig.type("\x02", "n");
    codex.report("blocked");
    await rig.settle(5000);
    await rig.type("\x1b[O");
    codex.report("done");
    await rig.settle(5000);
    expect(rig.emitted("notify").map(({ body }) => body)).toEqual(["Done"]);
    expect(codex.status.state).toBe("done");
    await rig.type("\x1b[I");
    expect(codex.status.state).toBe("idle");
  });
});
