import { basename } from "node:path";
import { AGENT_NAMES, type AgentName, isAgentName } from "../../shared/agents/registry.ts";
import { type Clock, systemClock } from "../../shared/clock.ts";
import { CONTAINER } from "../../shared/container/paths.ts";
import { JackinError, messageOf } from "../../shared/errors.ts";
import { Reader } from "../../shared/pty/reader.ts";
import { Signal } from "../../shared/signal.ts";
import { cleanLine } from "../../shared/text.ts";
import { agentCommand, fetchHint, isAgentCached } from "../setup/agent-command.ts";
import type { Pane } from "./pane.ts";
import { ProcessPane, usableSize } from "./process-pane.ts";
import { agentLabel, findProgram, paneEnvironment, shellCommand, type Variables } from "./programs.ts";
import type { OptOut } from "./screen.ts";
import type { Palette, Sessions, SpawnRequest } from "./sessions.ts";

const MAX_SESSIONS = 64;
const DEFAULT_SIZE = { cols: 80, rows: 22 };
const OPT_OUTS: Record<OptOut, string> = {
  title: "JACKIN_OSC_TITLE",
  hyperlink: "JACKIN_OSC_HYPERLINK",
  notify: "JACKIN_OSC_NOTIFY",
  copy: "JACKIN_OSC52",
  status: "JACKIN_OSC_STATUS",
};

/** A LaunchConfig fits. */
export interface SessionsOptions {
  workdir: string;
  /** The allowlist; empty allows all. */
  agents?: readonly string[];
  instanceId?: string;
  /** By agent. */
  models?: Record<string, string>;
  authModes?: Record<string, string>;
  /** Where panes report their status. */
  statusSocket?: string;
  /** What panes inherit; by default the daemon's environment at each spawn. */
  env?: Variables;
  clock?: Clock;
  /** What an agent's pane runs, if not the cached agent. */
  agentCommand?(agent: AgentName, cwd: string): string[];
}

interface Launch {
  argv: readonly string[];
  label: string;
  agent?: AgentName;
  env?: Variables;
}

function optOutsOf(env: Variables): Set<OptOut> {
  const names = Object.keys(OPT_OUTS) as OptOut[];
  return new Set(names.filter((name) => /^(?:deny|off|no)$/i.test(env[OPT_OUTS[name]]?.trim() ?? "")));
}

class Supervisor implements Sessions {
  readonly spawned = new Signal<Pane>();
  readonly exited = new Signal<Pane>();
  readonly #panes = new Map<number, ProcessPane>();
  // Started now, so that the first pane does not wait for its thread.
  readonly #reader = new Reader();
  #palette: Palette = {};
  #lastId = 0;

  constructor(private readonly options: SessionsOptions) {}

  spawn(request: SpawnRequest): Pane {
    const { workdir, statusSocket = CONTAINER.agentSocket, clock = systemClock } = this.options;
    const id = Math.max(this.#lastId + 1, request.id ?? 0);
    const cwd = request.cwd ?? workdir;
    const inherited = this.options.env ?? process.env;
    const launch = this.#launch(request, id, cwd, inherited);
    if (this.#panes.size >= MAX_SESSIONS) {
      throw new JackinError("too-many-sessions", `${MAX_SESSIONS} panes are open, which is the limit.`, {
        fix: "Close one first.",
      });
    }
    const env = paneEnvironment(inherited, {
      JACKIN_SESSION_ID: String(id),
      JACKIN_AGENT_CODENAME: request.codename,
      JACKIN_STATUS_SOCKET: statusSocket,
      ...launch.env,
      ...request.env,
    });
    const program = findProgram(launch.argv, env, cwd);
    let pane: ProcessPane;
    try {
      pane = new ProcessPane({
        ...(usableSize(request.cols ?? 0, request.rows ?? 0) ?? DEFAULT_SIZE),
        id,
        kind: request.kind,
        agent: launch.agent,
        label: launch.label,
        codename: request.codename,
        program,
        reader: this.#reader,
        clock,
        palette: () => this.#palette,
        optOuts: optOutsOf(env),
      });
    } catch (cause) {
      throw new JackinError("spawn-failed", `Cannot start ${launch.label}: ${messageOf(cause)}`, { cause });
    }
    if (request.backlog) pane.feed(Buffer.from(request.backlog));
    this.#lastId = id;
    this.#panes.set(id, pane);
    pane.exited.on(() => {
      this.#panes.delete(id);
      this.exited.emit(pane);
    });
    this.spawned.emit(pane);
    return pane;
  }

  get(id: number): Pane | undefined {
    return this.#panes.get(id);
  }

  list(): Pane[] {
    return [...this.#panes.values()];
  }

  setPalette({ foreground, background, ansi = [], cell, keyReleases }: Palette): void {
    const old = this.#palette;
    this.#palette = {
      foreground: foreground ?? old.foreground,
      background: background ?? old.background,
      ansi: Array.from({ length: 256 }, (_, index) => ansi[index] ?? old.ansi?.[index]),
      cell: cell ?? old.cell,
      keyReleases,
    };
    if (this.#palette.background === old.background) return;
    for (const pane of this.#panes.values()) pane.announceTheme(this.#palette);
  }

  async close(): Promise<void> {
    const ends = this.list().map((pane) => new Promise((resolve) => pane.exited.on(resolve)));
    for (const pane of this.list()) pane.kill();
    await Promise.all(ends);
  }

  #launch(request: SpawnRequest, id: number, cwd: string, env: Variables): Launch {
    if (request.kind === "shell") return { argv: shellCommand(env), label: "Shell" };
    if (request.kind === "command")
      return { argv: request.argv, label: cleanLine(basename(request.argv[0] ?? ""), 32) };
    const agent = this.#allowed(request.agent);
    const label = agentLabel(agent);
    const command = this.options.agentCommand?.(agent, cwd) ?? this.#cachedAgent(agent, label, request, cwd);
    return {
      argv: [...command, ...(request.args ?? [])],
      label,
      agent,
      env: {
        JACKIN_AGENT: agent,
        JACKIN_AGENT_RUNTIME: agent,
        JACKIN_AUTH_MODE: this.options.authModes?.[agent],
        JACKIN_STATUS_SOURCE: `hook-${agent}-${id}`,
      },
    };
  }

  #allowed(name: string): AgentName {
    const { agents = [] } = this.options;
    const allowed = agents.length > 0 ? agents : AGENT_NAMES;
    if (isAgentName(name) && allowed.includes(name)) return name;
    throw new JackinError("agent-not-allowed", `"${cleanLine(name, 40)}" is not an agent that this role allows.`, {
      fix: `Choose one of: ${allowed.join(", ")}.`,
    });
  }

  #cachedAgent(agent: AgentName, label: string, { start }: SpawnRequest & { kind: "agent" }, cwd: string): string[] {
    if (!isAgentCached(agent)) {
      throw new JackinError("spawn-failed", `${label} is not installed yet.`, {
        fix: fetchHint(agent, this.options.instanceId ?? "<instance>"),
      });
    }
    return agentCommand(agent, { ...start, model: start?.model ?? this.options.models?.[agent] }, cwd);
  }
}

export function createSessions(options: SessionsOptions): Sessions {
  return new Supervisor(options);
}
