import type { Rect } from "../../shared/compositor/geometry.ts";
import { JackinError } from "../../shared/errors.ts";
import { Signal } from "../../shared/signal.ts";
import type { Pane } from "../panes/pane.ts";
import type { Sessions, SpawnRequest } from "../panes/sessions.ts";
import { arrangeTab, MAX_TABS, type Tab, Tabs, tabLabel } from "./tabs.ts";
import { type Arrangement, arrange, type Direction, type Divider, fits, insert, panesOf } from "./tree.ts";

/** The active tab, laid out. */
export interface View {
  readonly panes: ReadonlyMap<Pane, Rect>;
  readonly dividers: readonly Divider[];
}

/** Joins tabs to sessions: starts panes in their places, and keeps each one's size and focus true. */
export class Desk {
  /** `view` or `focused` may be different. */
  readonly changed = new Signal();
  view: View = { panes: new Map(), dividers: [] };
  focused: Pane | undefined;
  /** What runs in a pane now, which in a shell may be an agent. */
  nameOf = (pane: Pane): string => pane.label;
  #watched = false;

  constructor(
    private readonly sessions: Pick<Sessions, "spawn" | "get" | "exited">,
    private area: Rect,
    readonly tabs: Tabs = new Tabs(),
  ) {
    tabs.changed.on(() => this.#settle());
    sessions.exited.on((pane) => tabs.remove(pane.id));
  }

  panesOf(tab: Tab): Pane[] {
    return panesOf(tab.root).flatMap((id) => this.sessions.get(id) ?? []);
  }

  label(tab: Tab): string {
    const named = (pane: Pane): { label: string; agent: boolean } => {
      const label = this.nameOf(pane);
      return { label, agent: Boolean(pane.agent) || label !== pane.label };
    };
    return tabLabel(tab, this.panesOf(tab).map(named));
  }

  /** Whether the operator can see the pane now. */
  isInSight(pane: Pane): boolean {
    return this.#watched && this.view.panes.has(pane);
  }

  openTab(request: SpawnRequest, focus: boolean): Pane {
    if (this.tabs.list.length >= MAX_TABS) {
      throw new JackinError("too-many-tabs", `An instance holds at most ${MAX_TABS} tabs.`, {
        fix: "Close a tab, then try again.",
      });
    }
    const { cols, rows } = this.area;
    const pane = this.sessions.spawn({ ...request, cols, rows, codename: this.tabs.nextCodename });
    this.tabs.add(pane.id, focus);
    return pane;
  }

  split(request: SpawnRequest, direction: Direction): Pane {
    const tab = this.tabs.active;
    if (!tab) return this.openTab(request, true);
    // No pane has id 0, so it can stand for the new one until that has started.
    const planned = insert(tab.root, tab.focus, 0, direction);
    if (!fits(planned, this.area)) {
      throw new JackinError("no-room", "There is no room for another pane in this tab.", {
        fix: "Make the terminal larger, or open a new tab.",
      });
    }
    const { cols, rows } = arrange(planned, this.area).panes.get(0) as Rect;
    const pane = this.sessions.spawn({ ...request, cols, rows, codename: tab.codename });
    this.tabs.split(tab, pane.id, direction);
    return pane;
  }

  /** The panes leave the screen at once, however long their programs take to end. */
  close(panes: readonly Pane[]): void {
    for (const pane of panes) {
      this.tabs.remove(pane.id);
      pane.kill();
    }
  }

  /** The tab's splits as they are when it is not zoomed. */
  unzoomed(tab: Tab): Arrangement {
    return arrangeTab({ ...tab, zoomed: false }, this.area);
  }

  setArea(area: Rect): void {
    this.area = area;
    this.#settle();
  }

  /** Whether a client is attached and its window has the focus. */
  setWatched(watched: boolean): void {
    this.#watched = watched;
    this.#settle();
  }

  #settle(): void {
    const { active, list } = this.tabs;
    for (const tab of list) {
      // Panes behind a zoomed one keep the size that they will come back to.
      const rects = new Map([...this.unzoomed(tab).panes, ...arrangeTab(tab, this.area).panes]);
      for (const [id, { cols, rows }] of rects) this.sessions.get(id)?.resize(cols, rows);
    }
    const shown = active && arrangeTab(active, this.area);
    const panes = new Map<Pane, Rect>();
    for (const [id, rect] of shown?.panes ?? []) {
      const pane = this.sessions.get(id);
      if (pane) panes.set(pane, rect);
    }
    this.view = { panes, dividers: shown?.dividers ?? [] };
    const focused = active && this.sessions.get(active.focus);
    if (focused !== this.focused) this.focused?.setFocused(false);
    this.focused = focused;
    focused?.setFocused(this.#watched);
    this.changed.emit();
  }
}
