import { describe, expect, test } from "bun:test";
import { admitter } from "../../../src/capsule/daemon/admit.ts";
import { Clients } from "../../../src/capsule/daemon/clients.ts";
import { serveSessions } from "../../../src/capsule/daemon/control.ts";
import { Lifecycle } from "../../../src/capsule/daemon/lifecycle.ts";
import { spawnRequest } from "../../../src/capsule/daemon/open-tab.ts";
import { Tabs } from "../../../src/capsule/layout/tabs.ts";
import { detectCapabilities } from "../../../src/shared/attach/settings.ts";
import { Goodbye } from "../../../src/shared/protocol/messages/attach.ts";
import { greet, Hello } from "../../../src/shared/protocol/messages/hello.ts";
import {
  KillSession,
  ListSessions,
  NewSession,
  ReadSession,
  SendText,
} from "../../../src/shared/protocol/messages/sessions.ts";
import { Signal } from "../../../src/shared/signal.ts";
import { linkPair } from "../../support/link-pair.ts";
import { ManualClock } from "../../support/manual-clock.ts";
import { until } from "../../support/wait.ts";

const turn = () => new Promise(setImmediate);

/** Attaches a client, and lists what it then receives. */
function attachTo(clients: Clients, name = "first", env = {}) {
  const { client, server } = linkPair({ capacity: 1000 });
  const received = [];
  client.on(Goodbye, (goodbye) => received.push(goodbye));
  client.closed.on(() => received.push("closed"));
  const keys = { palette: null, prefix: null };
  clients.attach(server, {
    size: { cols: 80, rows: 24 },
    capabilities: detectCapabilities(env),
    keys,
    name,
    hostActions: false,
  });
  return { client, server, received, closed: () => until(() => received.includes("closed"), "the close") };
}

function fakeSessions() {
  const live = new Map();
  const sessions = {
    spawned: new Signal(),
    exited: new Signal(),
    list: () => [...live.values()],
    get: (id) => live.get(id),
    start(id) {
      live.set(id, { id, label: "Claude", text: () => "one\n\ntwo", kill() {} });
      sessions.spawned.emit(live.get(id));
    },
    end(id, exit = { code: 0 }) {
      const pane = { ...live.get(id), exit };
      live.delete(id);
      sessions.exited.emit(pane);
    },
    async close() {
      for (const id of live.keys()) sessions.end(id, { code: 129, signal: "SIGHUP", killed: true });
    },
  };
  return sessions;
}

describe("the active client", () => {
  test("INV-D1: the second displaces the first, whose input stops and whose open paste is ended", async () => {
    const clients = new Clients();
    const input = [];
    clients.input.on((event) => input.push(event.key ?? event.phase));
    const first = attachTo(clients);
    first.client.sendTerminal("a\x1b[200~half");
    await until(() => input.length === 3, "the first's input");
    first.client.sendTerminal("late");
    const second = attachTo(clients, "second");
    second.client.sendTerminal("b");
    await first.closed();
    expect(first.received).toEqual([{ reason: "displaced", by: "second" }, "closed"]);
    expect(input).toEqual(["a", "start", "data", "end", "b"]);
    expect(clients.active.link).toBe(second.server);
  });

  test.each([
    ["its answers", "\x1b]11;rgb:ff/ff/ff\x07\x1b[?62c", [0xffffff]],
    ["a key, which then finds its pane", "a", [undefined, "a"]],
    ["a quarter of a second", "", [undefined]],
  ])("has settled after %s", async (_, typed, expected) => {
    const clock = new ManualClock();
    const clients = new Clients(clock);
    const seen = [];
    clients.settled.on(() => seen.push(clients.appearance.background));
    clients.input.on((event) => seen.push(event.key));
    attachTo(clients).client.sendTerminal(typed);
    if (typed) await until(() => seen.length > 0, "it to settle");
    clock.advance(250);
    expect(seen).toEqual(expected);
  });

  test("INV-D2: a reattach brings new capabilities, and keeps the colours that it does not report", async () => {
    const clients = new Clients();
    attachTo(clients).client.sendTerminal("\x1b]10;rgb:11/11/11\x07\x1b]11;rgb:22/22/22\x07");
    await until(() => clients.appearance.background, "colours");
    attachTo(clients, "second", { COLORTERM: "truecolor" }).client.sendTerminal("\x1b]4;1;rgb:ff/00/00\x07");
    await until(() => clients.appearance.palette[1], "the palette");
    expect(clients.active.capabilities.trueColour).toBe(true);
    expect(clients.appearance).toMatchObject({ foreground: 0x111111, background: 0x222222 });
  });
});

describe("the end", () => {
  function rig(mayExit = async () => true) {
    const [clients, sessions] = [new Clients(), fakeSessions()];
    const state = { held: false, endings: [] };
    const onEnding = (ending) => state.endings.push(ending);
    const lifecycle = new Lifecycle({ clients, sessions, mayExit, isHeld: () => state.held, onEnding });
    sessions.start(1);
    return { clients, sessions, state, lifecycle };
  }

  test("INV-D4: the goodbye is delivered before the socket closes, also behind a backlog", async () => {
    const { clients, sessions, lifecycle } = rig();
    const terminal = attachTo(clients);
    terminal.server.sendTerminal("x".repeat(50_000));
    sessions.end(1, { code: 139, signal: "SIGSEGV" });
    expect(await lifecycle.ended).toBe(0);
    expect(terminal.server.behind).toBe(false);
    await terminal.closed();
    const message = "Claude: session process exited after signal SIGSEGV.";
    expect(terminal.received).toEqual([{ reason: "failed", message, rows: ["one", "two"] }, "closed"]);
  });

  test("INV-D19: the last session's exit waits for an open dialog, which may start another", async () => {
    const { sessions, state, lifecycle } = rig();
    state.held = true;
    sessions.end(1);
    await turn();
    state.held = false;
    lifecycle.reconsider();
    sessions.start(2);
    await turn();
    state.held = true;
    sessions.end(2);
    await turn();
    expect(state.endings).toEqual([]);
    state.held = false;
    lifecycle.reconsider();
    expect(await lifecycle.ended).toBe(0);
    expect(state.endings).toEqual([{ reason: "last-tab" }]);
  });

  test("a session that starts while the gate is deciding is not ended", async () => {
    const verdict = Promise.withResolvers<boolean>();
    const { sessions, state, lifecycle } = rig(() => verdict.promise);
    lifecycle.exit();
    await turn();
    sessions.start(2);
    verdict.resolve(true);
    await turn();
    expect([state.endings, sessions.list().length]).toEqual([[], 1]);
    lifecycle.exit();
    expect(await lifecycle.ended).toBe(0);
    expect(state.endings).toEqual([{ reason: "exit" }]);
  });

  test("a signal is not clean, though it ends the last session", async () => {
    const { state, lifecycle } = rig();
    lifecycle.signalled("SIGINT");
    expect(await lifecycle.ended).toBe(130);
    await turn();
    expect(state.endings).toEqual([{ reason: "signal", message: "SIGINT" }]);
  });
});

test("a client's request carries a prompt, and only the variables that it may override", () => {
  const program = { kind: "agent", agent: "codex", prompt: "hi" };
  expect(spawnRequest({ program, env: { TZ: "UTC" } })).toMatchObject({ start: { prompt: "hi" }, env: { TZ: "UTC" } });
  expect(() => spawnRequest({ program, env: { LD_PRELOAD: "x" } })).toThrow("may not set LD_PRELOAD");
});

describe("connections", () => {
  function door(name) {
    const [clock, clients, sessions] = [new ManualClock(), new Clients(), fakeSessions()];
    serveSessions({
      status: { of: (pane) => ({ ...pane, agent: null, state: "unknown" }), expectTurn() {} },
      clients,
      sessions,
      clock,
      ui: { tabs: new Tabs() },
      openTab: () => ({ id: 2 }),
    });
    sessions.start(1);
    const admit = admitter(name, clients, "abc", clock);
    const connect = () => {
      const { client, server } = linkPair({ clock });
      admit(server);
      return client;
    };
    return { clock, connect };
  }
  const codeOf = (call) =>
    call.then(
      () => "ok",
      (error) => error.code,
    );

  test.each([
    ["operator", undefined, []],
    ["agent", "controller", ["ListSessions"]],
    ["operator", "observer", ["ListSessions", "ReadSession"]],
    ["operator", "controller", ["ListSessions", "ReadSession", "NewSession", "SendText", "KillSession"]],
  ])("on the %s socket, the role %s may call %j", async (name, role, allowed) => {
    const link = door(name).connect();
    if (role) await greet(link, role);
    const answered = [];
    for (const [call, type] of Object.entries({ ListSessions, ReadSession, NewSession, SendText, KillSession })) {
      if ((await codeOf(link.call(type, { id: 1, text: "", program: { kind: "shell" } }))) === "ok")
        answered.push(call);
    }
    expect(answered).toEqual(allowed);
  });

  test("another protocol, a change of role and one connection too many are refused by name", async () => {
    const { connect } = door("operator");
    const link = connect();
    expect(await codeOf(link.call(Hello, { protocol: 0, version: "0", role: "attach" }))).toBe("protocol-version");
    await greet(link, "observer");
    expect(await codeOf(greet(link, "controller"))).toBe("role");
    const others = await Promise.all(Array.from({ length: 128 }, () => codeOf(greet(connect(), "observer"))));
    expect(others).toEqual([...Array(127).fill("ok"), "busy"]);
  });

  test("one that says no hello is closed after ten seconds", async () => {
    const { clock, connect } = door("agent");
    const [silent, polite] = [connect(), connect()];
    await greet(polite, "observer");
    clock.advance(10_000);
    await until(() => !silent.isOpen, "the close");
    expect(polite.isOpen).toBe(true);
  });
});
