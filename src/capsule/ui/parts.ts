import type { Clock } from "../../shared/clock.ts";
import type { DialogStack } from "../../shared/compositor/widgets/dialog-stack.ts";
import type { InfoRow } from "../../shared/compositor/widgets/info.ts";
import type { ListItem } from "../../shared/compositor/widgets/list.ts";
import type { Chord } from "../../shared/input/keys.ts";
import type { Signal } from "../../shared/signal.ts";
import type { Desk } from "../layout/desk.ts";
import type { Pane } from "../panes/pane.ts";
import type { Alerts } from "./alerts.ts";
import type { Segment } from "./chrome/bottom-row.ts";
import type { Toasts } from "./chrome/toasts.ts";
import type { Mark } from "./chrome/top-row.ts";
import type { Display } from "./display.ts";
import type { Modes } from "./input/mode.ts";
import type { Position } from "./text/lines.ts";
import type { Viewport } from "./viewport.ts";

export interface InstanceInfo {
  readonly id: string;
  readonly container: string;
  readonly role: string;
  readonly workdir: string;
  readonly hostVersion?: string | undefined;
  readonly diagnostics?: { readonly runId: string; readonly path: string } | undefined;
}

export interface AgentChoice {
  readonly name: string;
  readonly label: string;
  /** Whether the host has fetched it. */
  readonly cached: boolean;
}

/** One row of the action table, which feeds the keys, the palette, the hints, the help screen and the docs. */
export interface Action {
  readonly id: string;
  readonly title: string;
  /** Its title just now, where that depends on the layout. */
  readonly label?: (ui: Parts) => string;
  readonly group: string;
  /** Pressed after the prefix, or with Alt in the palette. The first is the one shown. */
  readonly keys?: readonly string[];
  /** Its keys do not work in the palette, where a slip of the hand could press them. */
  readonly prefixOnly?: boolean;
  /** How to show the keys, if not by the first one's name. */
  readonly keysLabel?: string;
  /** More words for the palette's filter. */
  readonly keywords?: string;
  /** A word for the hints that a pending prefix shows. */
  readonly hint?: string;
  /** Whether the palette lists it now. Its keys work regardless. */
  readonly listed?: (ui: Parts) => boolean;
  /** `key` is the one that was pressed, unless it was chosen from the palette. An error becomes a toast. */
  run(ui: Parts, key?: Chord): void | Promise<void>;
}

/** The parts of the UI that its input handlers, its actions and other features work with. */
export interface Parts {
  readonly clock: Clock;
  readonly instance: InstanceInfo;
  readonly agents: () => readonly AgentChoice[];
  readonly desk: Desk;
  readonly display: Display;
  readonly dialogs: DialogStack;
  readonly modes: Modes;
  readonly toasts: Toasts;
  readonly alerts: Alerts;
  /** In the palette's order. */
  readonly actions: readonly Action[];
  /** Each gives entries for things that come and go, such as servers. They stand near the top of the palette. */
  readonly paletteEntries: (() => ListItem[])[];
  readonly segments: ReadonlyMap<string, Segment>;
  /** Each gives the mark, if any, for a tab with these panes. Call `display.invalidate()` when an answer changes. */
  readonly tabMarks: ((panes: readonly Pane[]) => Mark | undefined)[];
  /** Asked in turn about an Alt- or Ctrl-click in a pane that does not use the mouse; true takes the click. */
  readonly modifiedClicks: ((pane: Pane, position: Position) => boolean)[];
  /** More rows for Container info. */
  readonly infoRows: InfoRow[];
  readonly detachRequested: Signal;
  readonly exitRequested: Signal;
  viewport(pane: Pane): Viewport;
  /** Runs the action with that id. */
  run(id: string, key?: Chord): void;
}
