import { afterEach, beforeEach, expect, test } from "bun:test";
import { mkdtempSync, rmSync } from "node:fs";
import { findLogin } from "../../../src/capsule/usage/login.ts";
import { askProvider } from "../../../src/capsule/usage/provider.ts";
import { Quotas } from "../../../src/capsule/usage/quotas.ts";
import { showUsage } from "../../../src/capsule/usage/usage-ui.ts";
import { CREDENTIAL_FORMAT, credentialPath } from "../../../src/shared/agents/handoff.ts";
import { writeAtomic, writeStored } from "../../../src/shared/files.ts";
import { Signal } from "../../../src/shared/signal.ts";
import { compactCount } from "../../../src/shared/usage/describe.ts";
import { NO_TOKENS } from "../../../src/shared/usage/tokens.ts";
import { UiRig } from "../../support/ui-rig.ts";
import { MockQuota } from "../../support/usage.ts";

const MINUTE = 60_000;
let home: string;
let rig: UiRig;
let server: MockQuota;
let quotas: Quotas;
let env: Record<string, string>;

const signIn = (accessToken: string, subscriptionType = "max") =>
  writeAtomic(
    `${home}/.claude/.credentials.json`,
    JSON.stringify({ claudeAiOauth: { accessToken, subscriptionType } }),
    { durable: false },
  );
const left = (agent = "claude") => quotas.account(agent).windows.map((w) => `${w.label} ${100 - w.usedPercent}`);

beforeEach(async () => {
  home = mkdtempSync("/tmp/jk-quota-");
  rig = await UiRig.start({ cols: 100 });
  const { clock } = rig;
  server = new MockQuota(() => clock.wall());
  env = { ANTHROPIC_BASE_URL: `${server.url}/`, CHATGPT_BASE_URL: `${server.url}/from-the-process` };
  const places = { home, config: home, env };
  quotas = new Quotas(
    { findLogin: (agent) => findLogin(agent, places, clock.wall()), ask: (login) => askProvider(login, clock.wall()) },
    clock,
  );
  signIn("made-up");
});
afterEach(async () => {
  await server[Symbol.asyncDispose]();
  rmSync(home, { recursive: true });
});

test("callers share one request, and a warm cache answers for five minutes", async () => {
  await Promise.all([quotas.refresh("claude"), quotas.refresh("claude", true)]);
  expect(left()).toEqual(["Session 89", "Weekly 73"]);
  rig.clock.advance(5 * MINUTE - 1);
  await quotas.refresh("claude");
  expect(server.requests).toMatchObject([
    { path: "/api/oauth/usage", headers: { authorization: "Bearer made-up", "anthropic-beta": "oauth-2025-04-20" } },
  ]);
  rig.clock.advance(1);
  await quotas.refresh("claude");
  expect(server.requests).toHaveLength(2);
});

test("Codex is asked with the host's credential, at that credential's address", async () => {
  const login = { tokens: { id_token: "x", access_token: "placeholder", account_id: "team" } };
  const credential = { env: { CHATGPT_BASE_URL: `${server.url}/backend-api` }, unset: ["OPENAI_API_KEY"], login };
  writeStored(credentialPath(home, "codex"), CREDENTIAL_FORMAT, credential, { durable: false });
  env.OPENAI_API_KEY = "outranked";
  await quotas.refresh("codex");
  expect(left("codex")).toEqual(["Session 60", "Weekly 8"]);
  expect(server.requests).toMatchObject([
    { path: "/backend-api/wham/usage", headers: { authorization: "Bearer placeholder", "chatgpt-account-id": "team" } },
  ]);
});

test.each([
  ["seconds", () => "1200", 20],
  ["a date", () => new Date(rig.clock.wall() + 20 * MINUTE + 999).toUTCString(), 20],
  ["nothing", () => "", 5],
])("a rate limit with %s in Retry-After holds back even the operator", async (_, header, minutes) => {
  await quotas.refresh("claude");
  rig.clock.advance(MINUTE);
  server.override = () => new Response(null, { status: 429, headers: { "retry-after": header() } });
  await quotas.refresh("claude", true);
  server.override = undefined;
  rig.clock.advance(minutes * MINUTE - 1000);
  signIn("renewed");
  await quotas.refresh("claude", true);
  expect([server.requests.length, quotas.account("claude").status, ...left()]).toEqual([
    2,
    "stale",
    "Session 89",
    "Weekly 73",
  ]);
  rig.clock.advance(2000);
  await quotas.refresh("claude");
  expect(quotas.account("claude")).toMatchObject({ status: "fresh", problem: null, retryAt: null });
});

test.each([
  ["HTTP 500", "stale", () => new Response("made-up", { status: 500 })],
  ["HTTP 302", "stale", () => Response.redirect(`${server.url}/elsewhere/usage`)],
  ["no quota window", "stale", () => new Response("<html>")],
  ["no quota window", "stale", () => Response.json({ five_hour: { utilization: "much" } })],
  ["Sign in again", "needs_login", () => new Response(null, { status: 401 })],
])("a failure says %s, and keeps the last good figures", async (words, status, reply) => {
  await quotas.refresh("claude");
  const { windows, fetchedAt } = quotas.account("claude");
  rig.clock.advance(5 * MINUTE);
  server.override = reply;
  await quotas.refresh("claude");
  await quotas.refresh("claude");
  expect(quotas.account("claude")).toMatchObject({
    status,
    windows,
    fetchedAt,
    problem: expect.stringContaining(words),
  });
  expect(server.requests).toHaveLength(2);
});

test("another account does not inherit the figures", async () => {
  await quotas.refresh("claude");
  await server[Symbol.asyncDispose]();
  rig.clock.advance(MINUTE);
  signIn("other", "pro");
  await quotas.refresh("claude");
  expect(quotas.account("claude")).toMatchObject({ label: "pro plan", status: "error", windows: [] });
});

test("the list of limits gives windows too", async () => {
  const scoped = { kind: "weekly_scoped", percent: 104, scope: { model: { display_name: "Opus\x1b" } } };
  server.override = () => Response.json({ limits: [{ kind: "session", percent: 5 }, scoped, { kind: "new" }] });
  await quotas.refresh("claude");
  expect(left()).toEqual(["Session 95", "Weekly Opus 0"]);
});

test("keys, other providers and a missing login ask nobody", async () => {
  env.ANTHROPIC_API_KEY = "made-up";
  const agents = ["claude", "codex", "amp", "kimi", "opencode"];
  await Promise.all(agents.map((agent) => quotas.refresh(agent, true)));
  expect(agents.filter((agent) => quotas.account(agent).status !== "unsupported")).toEqual(["codex"]);
  expect([quotas.account("codex").status, server.requests]).toEqual(["needs_login", []]);
});

test("INV-D17: opening Usage refreshes the focused provider, and a refresh keeps the open dialog", async () => {
  const ledger = { total: NO_TOKENS, panes: [], changed: new Signal(), read: async () => {} };
  showUsage({ ui: rig.ui, ledger, quotas, watched: () => "claude", agents: () => ["amp", "claude"] })();
  const answered = () => quotas.refresh("claude").then(() => rig.settle(10_000));
  await answered();
  expect(rig.screen.lines().at(-1)).toContain("Session 89% · Weekly 73%");

  await rig.type("\x02", "u");
  const dialog = rig.ui.dialogs.top;
  expect(rig.text).toMatch(
    /Claude Code · max plan · refreshing….*\n.*Session +■{11}□ 89% left · resets in 2h 0m · 49% in reserve/,
  );
  expect(rig.text).toMatch(/Amp.*\n.*unsupported/);
  await answered();
  expect(server.requests).toHaveLength(2);

  server.override = () => Response.json({ five_hour: { utilization: 50 } });
  await rig.type("r");
  expect(rig.text).toContain("89% left");
  await answered();
  expect(rig.text).toContain("50% left");
  expect(rig.ui.dialogs.top).toBe(dialog);
});

test("counts are shortened to three figures", () => {
  const shown = [0, 999, 1000, 12_345, 999_700, 4_560_000, 7e12].map(compactCount);
  expect(shown).toEqual(["0", "999", "1k", "12.3k", "1M", "4.56M", "7000B"]);
});
