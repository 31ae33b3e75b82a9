import { describe, expect, test } from "bun:test";
import * as fc from "fast-check";
import type { Manifest } from "../../../src/host/instances/manifest.ts";
import type { State } from "../../../src/host/instances/state.ts";
import { hardlinePath, type Intent, loadCommand } from "../../../src/host/operations/hardline/path.ts";
import { ShellFilter } from "../../../src/host/operations/hardline/shell-filter.ts";
import { neighbours, type Wanted } from "../../../src/host/operations/launch/recovery.ts";
import { repairFor } from "../../../src/host/operations/repair.ts";
import { JackinError } from "../../../src/shared/errors.ts";
import { manifest } from "../../support/manifests.ts";

const STATES = {
  running: { kind: "running" },
  paused: { kind: "paused" },
  created: { kind: "created" },
  clean: { kind: "stopped", code: 0, ending: { kind: "clean" } },
  crashed: { kind: "stopped", code: 1, ending: { kind: "crash", code: 1 } },
  deleted: { kind: "missing", ending: null },
  ejected: { kind: "missing", ending: { kind: "ejected" } },
  "clean and deleted": { kind: "missing", ending: { kind: "clean" } },
  unavailable: { kind: "unavailable", error: new JackinError("no-engine", "No engine.") },
} satisfies Record<string, State>;
type Row = [Manifest["phase"], keyof typeof STATES, ...unknown[]];

test.each<[...Row, Intent, string]>([
  ["started", "running", "reconnect", "connect"],
  ["started", "running", "new", "connect"],
  ["started", "clean", "reconnect", "instance-ended"],
  ["started", "crashed", "reconnect", "instance-stopped"],
  ["started", "created", "reconnect", "rebuild"],
  ["started", "paused", "reconnect", "instance-paused"],
  ["started", "deleted", "reconnect", "rebuild"],
  ["started", "ejected", "reconnect", "rebuild"],
  ["started", "deleted", "new", "instance-missing"],
  ["started", "deleted", "shell", "instance-missing"],
  ["started", "clean and deleted", "reconnect", "instance-ended"],
  ["started", "unavailable", "reconnect", "no-engine"],
  ["starting", "deleted", "reconnect", "instance-busy"],
  ["finalizing", "deleted", "reconnect", "instance-ended"],
  ["preserved", "deleted", "reconnect", "instance-ended"],
  ["finished", "deleted", "reconnect", "instance-ended"],
])("hardline: %s, %s, %s → %s", (phase, state, intent, expected) => {
  const path = hardlinePath({ instance: manifest({ phase }), state: STATES[state] }, intent as Intent);
  expect(path.kind === "refuse" ? path.error.code : path.kind).toBe(expected as string);
});

test.each<Row>([
  ["starting", "running", "adopt"],
  ["starting", "crashed", "adopt"],
  ["starting", "deleted", "erase-if-idle"],
  ["starting", "created", "undo"],
  ["starting", "unavailable", undefined],
  ["started", "clean", "finalize"],
  ["started", "clean and deleted", "finalize"],
  ["started", "crashed", undefined],
  ["started", "ejected", undefined],
  ["finalizing", "deleted", "finalize"],
  ["finalizing", "running", undefined],
  ["preserved", "clean and deleted", undefined],
])("repair: %s, %s → %p", (phase, state, expected) => {
  expect<unknown>(repairFor({ instance: manifest({ phase }), state: STATES[state] })).toBe(expected);
});

test("the command that recovers an instance can be pasted into a shell", () => {
  const options = { ...manifest().options, isolate: true };
  expect(loadCommand(manifest({ directory: "/code/my shop", agent: null, options }))).toBe(
    "jackin load agent-smith '/code/my shop' --shell --isolate",
  );
});

describe("what load recovers", () => {
  const wanted: Wanted = {
    workspace: null,
    directory: "/code/shop",
    workdir: "/code/shop",
    role: "agent-smith",
    branch: null,
    agent: undefined,
    isolate: false,
  };
  const groupOf = (changes: Partial<Manifest>, state: State, asked: Partial<Wanted> = {}) =>
    Object.entries(neighbours([{ instance: manifest(changes), state }], { ...wanted, ...asked })).find(
      ([, members]) => members.length > 0,
    )?.[0];

  test("a dead instance of the same project, role and agent", () => {
    expect(groupOf({}, STATES.crashed)).toBe("matching");
    expect(groupOf({ agent: "codex" }, STATES.ejected)).toBe("matching");
    expect(groupOf({ phase: "preserved" }, STATES["clean and deleted"])).toBe("matching");
    expect(groupOf({ workdir: "/old/shop" }, STATES.deleted)).toBe("matching");
  });

  test("and nothing else", () => {
    expect(groupOf({}, STATES.running)).toBe("live");
    expect(groupOf({}, STATES.crashed, { agent: "codex" })).toBe("others");
    expect(groupOf({ agent: null }, STATES.crashed)).toBe("others");
    expect(groupOf({}, STATES.crashed, { isolate: true })).toBe("others");
    expect(groupOf({}, STATES.crashed, { role: "acme/reviewer" })).toBe("others");
    expect(groupOf({}, STATES.clean)).toBeUndefined();
    expect(groupOf({}, STATES.unavailable)).toBeUndefined();
    expect(groupOf({ directory: "/code/other" }, STATES.crashed)).toBeUndefined();
  });
});

describe("a one-shot shell's output", () => {
  const drawing = "é\x1b[1;31mred\x1b[m\x1b[?1049h\x1b(B\x1b7\x1b[2 q\r\n";
  const reaching =
    "\x1b]52;c;ZXZpbA==\x07\x1b]1337;File=x\x1b\\\x1bPtmux;x\x1b\\\x1b_Gx\x1b\\\x1b[21t\x1b[5i\x1b[1;1;1;1;9;9*y\x05";
  const filter = (...chunks: Uint8Array[]) => {
    const shell = new ShellFilter();
    return chunks.map((chunk) => shell.push(chunk)).join("");
  };

  test("keeps what draws and drops what reaches further, wherever it is cut", () => {
    const bytes = Buffer.from(drawing + reaching + drawing);
    for (let cut = 0; cut <= bytes.length; cut++) {
      expect(filter(bytes.subarray(0, cut), bytes.subarray(cut))).toBe(drawing + drawing);
    }
  });

  test("never assembles a string sequence from what is left", () => {
    const pieces = fc.array(
      fc.constantFrom("\x1b", "]", "[", "P", "\\", "\x07", "\x05", "\x9d", "52;", "t", "m", "\n"),
      { maxLength: 30 },
    );
    const property = fc.property(pieces, (parts) => {
      expect(filter(...parts.map((part) => Buffer.from(part)))).not.toMatch(/\x1b[\]P]|\x9d|\x1b\[[0-?]*t/);
    });
    fc.assert(property, { seed: 1, numRuns: 1000 });
  });
});
