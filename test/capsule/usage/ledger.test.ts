import { afterEach, beforeEach, expect, test } from "bun:test";
import { appendFileSync, mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import * as fc from "fast-check";
import { Ledger } from "../../../src/capsule/usage/ledger.ts";
import { scan } from "../../../src/capsule/usage/scan.ts";
import { NO_TOKENS } from "../../../src/shared/usage/tokens.ts";
import { ManualClock } from "../../support/manual-clock.ts";
import { claudeReply, HOUR } from "../../support/usage.ts";

let home: string;
let clock: ManualClock;
let scans: number;
beforeEach(() => {
  home = mkdtempSync("/tmp/jk-usage-");
  clock = new ManualClock();
  scans = 0;
});
afterEach(() => rmSync(home, { recursive: true }));

function append(path: string, text: string | Uint8Array) {
  mkdirSync(dirname(path), { recursive: true });
  appendFileSync(path, text);
}
const transcript = (id = "c1") => `${home}/.claude/projects/-app/${id}.jsonl`;
const replies = (n: number) => ({ input: 100 * n, output: 20 * n, cacheRead: 30 * n, cacheWrite: 0, cost: 0 });

function instance() {
  const scanner = async (request) => {
    scans++;
    return scan(structuredClone(request));
  };
  // Files carry the machine's time, which the manual clock must not be ahead of.
  const start = Date.now();
  clock.wall = () => start + clock.now();
  const ledger = new Ledger(scanner, clock, home, NO_TOKENS);
  const set = (state: string, { id = 1, name = "c1", agent = "claude", path = transcript(name) } = {}) => {
    ledger.opened({ id });
    ledger.update({ id, label: agent, agent, state, conversation: { id: name, transcript: path } });
  };
  const total = () => ledger.read().then(() => ledger.total);
  return { ledger, set, total };
}

test("a reply that is logged for each of its blocks counts once, at its largest", async () => {
  const { ledger, set, total } = instance();
  set("working");
  append(transcript(), claudeReply("a", clock.wall(), { output: 1 }));
  expect((await total()).output).toBe(1);
  append(transcript(), claudeReply("a", clock.wall()).repeat(3) + claudeReply("b", clock.wall()));
  expect(await total()).toEqual(replies(2));
  expect(ledger.panes).toMatchObject([{ id: 1, agent: "claude", model: "claude-test", tokens: replies(2) }]);
});

test("the total is the same wherever readings cut the file", async () => {
  let run = 0;
  await fc.assert(
    fc.asyncProperty(fc.array(fc.nat(1500), { maxLength: 6 }), async (cuts) => {
      const { set, total } = instance();
      const name = `run${run++}`;
      set("working", { name });
      const lines = ["a", "a", "b", "c"].map((id) => claudeReply(id, clock.wall(), { text: "é🙂" }));
      const bytes = Buffer.from(lines.join('{"output_tokens": broken\n\n'));
      let from = 0;
      for (const cut of [...cuts.toSorted((a, b) => a - b), bytes.length + 1500]) {
        append(transcript(name), bytes.subarray(from, cut));
        from = cut;
        await total();
      }
      expect(await total()).toEqual(replies(3));
    }),
    { seed: 7, numRuns: 25 },
  );
});

test("a resumed conversation's older records, and another instance's, are not this one's", async () => {
  const { set, total } = instance();
  append(transcript(), claudeReply("before the resume", clock.wall() - 1));
  set("idle");
  clock.advance(10_000);
  append(transcript(), claudeReply("elsewhere, while this pane idles", clock.wall()));
  append(transcript("c2"), claudeReply("another conversation", clock.wall()));
  clock.advance(10_000);
  set("working");
  append(transcript(), claudeReply("ours", clock.wall()));
  set("done");
  expect(await total()).toEqual(replies(1));
});

test("a conversation that is named only after its turn still gets that turn", async () => {
  const { ledger, set, total } = instance();
  ledger.opened({ id: 1 });
  ledger.update({ id: 1, label: "claude", agent: "claude", state: "working", conversation: null });
  append(transcript(), claudeReply("a", clock.wall()));
  expect(ledger.panes[0].tokens).toBeNull();
  clock.advance(5000);
  set("done");
  expect(await total()).toEqual(replies(1));
});

test("a reply that is read before its turn is reported still counts", async () => {
  const { set, total } = instance();
  set("idle");
  clock.advance(10_000);
  append(transcript(), claudeReply("a", clock.wall()));
  expect(await total()).toEqual(NO_TOKENS);
  clock.advance(500);
  set("working");
  expect(await total()).toEqual(replies(1));
});

test("subagents count, also after the turn, and their copies of its replies do not", async () => {
  const { set, total } = instance();
  set("working");
  const first = claudeReply("a", clock.wall());
  append(transcript(), first);
  set("done");
  clock.advance(30_000);
  const subagent = transcript("c1/subagents/agent-1");
  append(subagent, first + claudeReply("b", clock.wall(), { isSidechain: true }));
  expect(await total()).toEqual(replies(2));
});

test("panes are charged apart, a fork is not charged for its copy, and a closed pane stays in the total", async () => {
  const { ledger, set, total } = instance();
  set("working");
  set("working", { id: 2, name: "c2" });
  const first = claudeReply("a", clock.wall());
  append(transcript(), first);
  append(transcript("c2"), claudeReply("b", clock.wall()));
  clock.advance(100);
  set("done");
  set("working", { name: "fork" });
  append(transcript("fork"), first + claudeReply("c", clock.wall()));
  await total();
  expect(ledger.panes.map(({ tokens }) => tokens)).toEqual([replies(2), replies(1)]);
  ledger.closed(1);
  expect(await total()).toEqual(replies(3));
  expect(ledger.panes.map(({ id }) => id)).toEqual([2]);
});

test("a rewritten file, and repeats far apart, add nothing", async () => {
  const { set, total } = instance();
  set("working");
  const lines = Array.from({ length: 600 }, (_, index) => claudeReply(`m${index}`, clock.wall() + index));
  append(transcript(), lines.join("") + lines[0]);
  expect(await total()).toEqual(replies(600));
  writeFileSync(transcript(), lines.slice(100).join("") + claudeReply("new", clock.wall() + HOUR));
  expect(await total()).toEqual(replies(601));
});

test("long lines are read up to the limit, and passed over beyond it", async () => {
  const { set, total } = instance();
  set("working");
  const long = (id: string, mb: number) => claudeReply(id, clock.wall(), { text: "x".repeat(mb << 20) });
  append(transcript(), long("a", 1) + long("b", 9) + long("c", 0));
  expect(await total()).toEqual(replies(2));
});

test("a pipe in the transcript's place blocks nothing", async () => {
  const { set, total } = instance();
  mkdirSync(dirname(transcript()), { recursive: true });
  Bun.spawnSync(["mkfifo", transcript()]);
  set("working");
  expect(await total()).toEqual(NO_TOKENS);
});

test("Codex's subagents count for the session that they name", async () => {
  const { set, total } = instance();
  const day = `${home}/.codex/sessions/${new Date().toISOString().slice(0, 10).replaceAll("-", "/")}`;
  set("working", { agent: "codex", path: `${day}/rollout-c1.jsonl` });
  for (const [thread_id, session_id] of [
    ["c1", "c1"],
    ["child", "c1"],
    ["other", "other"],
  ]) {
    const usage = { input_tokens: 130, cached_input_tokens: 30, output_tokens: 20 };
    const payload = { thread_id, session_id, response_id: thread_id, usage };
    const record = { timestamp: new Date(clock.wall()), type: "token_usage_record", payload };
    append(`${day}/rollout-${thread_id}.jsonl`, `${JSON.stringify(record)}\n`);
  }
  expect(await total()).toEqual(replies(2));
});

test("Kimi's records count, and a count that it leaves out is zero", async () => {
  const { set, total } = instance();
  set("working", { agent: "kimi" });
  const usage = { inputOther: 100, output: 20, inputCacheRead: 30 };
  for (const agentId of ["main", "helper"]) {
    const record = { type: "usage.record", agentId, usage, time: clock.wall() };
    append(`${home}/.kimi-code/sessions/wd_app/c1/agents/${agentId}/wire.jsonl`, `${JSON.stringify(record)}\n`);
  }
  expect(await total()).toEqual(replies(2));
});

test("logs are read during a turn and after it, and never while the pane idles", async () => {
  const { ledger, set } = instance();
  const pass = async (ms: number) => {
    clock.advance(ms);
    await new Promise(setImmediate);
  };
  set("working");
  append(transcript(), claudeReply("a", clock.wall()));
  await pass(10_000);
  expect(ledger.total).toEqual(replies(1));
  set("done");
  append(transcript(), claudeReply("flushed late", clock.wall()));
  await pass(1000);
  expect(ledger.total).toEqual(replies(2));
  const before = scans;
  await pass(HOUR);
  expect(scans).toBe(before);
});
