import type { Start } from "../../shared/agents/agent.ts";
import type { Listenable } from "../../shared/signal.ts";
import type { Pane } from "./pane.ts";

export type SpawnTarget =
  | { kind: "agent"; agent: string; start?: Start | undefined; args?: readonly string[] | undefined }
  | { kind: "shell" }
  | { kind: "command"; argv: readonly string[] };

export type SpawnRequest = SpawnTarget & {
  /** For a pane that is restored: its old ID, if that is still ahead, and what it shows before its program prints. */
  id?: number | undefined;
  backlog?: string | undefined;
  /** Default 80×22. */
  cols?: number | undefined;
  rows?: number | undefined;
  /** The tab's codename. */
  codename?: string | undefined;
  /** Default: the workdir. */
  cwd?: string | undefined;
  /** Added to the environment. */
  env?: Readonly<Record<string, string>> | undefined;
};

/** What panes are told about the operator's terminal. Colours are 0xRRGGBB. */
export interface Palette {
  foreground?: number | undefined;
  background?: number | undefined;
  /** The first entries of the 256-colour table. */
  ansi?: readonly (number | undefined)[] | undefined;
  /** The size of a cell in pixels. */
  cell?: { width: number; height: number } | undefined;
  /** Whether the terminal can report key releases. */
  keyReleases?: boolean | undefined;
}

/** The session supervisor: starts panes and keeps those that are alive. */
export interface Sessions {
  /**
   * Throws a JackinError fit for the spawn-failure dialog: `agent-not-allowed`, `too-many-sessions` or `spawn-failed`.
   * `spawned` fires before it returns.
   */
  spawn(request: SpawnRequest): Pane;
  get(id: number): Pane | undefined;
  /** Live panes, oldest first. */
  list(): Pane[];
  /** Call at each attach. What the new terminal did not report keeps its last value. */
  setPalette(palette: Palette): void;
  /** Kills every pane, and resolves when all have exited. */
  close(): Promise<void>;
  readonly spawned: Listenable<Pane>;
  /** The pane has left `list()`; its `exit` is set and its screen still readable. */
  readonly exited: Listenable<Pane>;
}
