import type { Rect } from "../../shared/compositor/geometry.ts";
import { graphemes } from "../../shared/compositor/measure.ts";
import { Signal } from "../../shared/signal.ts";
import { cleanLine } from "../../shared/text.ts";
import { codename } from "./codenames.ts";
import {
  type Arrangement,
  ancestors,
  arrange,
  type Direction,
  fits,
  insert,
  panesOf,
  type Split,
  type Tree,
  without,
} from "./tree.ts";

export const MAX_TABS = 32;
export const MAX_NAME = 16;

export interface Tab {
  readonly codename: string;
  /** The operator's name for it. */
  name: string | undefined;
  root: Tree;
  /** The id of its focused pane. */
  focus: number;
  zoomed: boolean;
}

/** Plain data: it survives JSON. */
export interface TabsState {
  list: Tab[];
  active: number;
  codenames: { offset: number; issued: number };
}

/** Tabs, splits, focus and zoom, over pane ids. It knows no pane and does no I/O. */
export class Tabs {
  readonly changed = new Signal();

  constructor(
    readonly state: TabsState = {
      list: [],
      active: 0,
      codenames: { offset: Math.floor(Math.random() * 1000), issued: 0 },
    },
  ) {}

  get list(): readonly Tab[] {
    return this.state.list;
  }

  get active(): Tab | undefined {
    return this.state.list[this.state.active];
  }

  /** What the next tab will be called; its first pane must know before it starts. */
  get nextCodename(): string {
    return codename(this.state.codenames.offset, this.state.codenames.issued);
  }

  tabOf(pane: number): Tab | undefined {
    return this.list.find((tab) => panesOf(tab.root).includes(pane));
  }

  add(pane: number, focus: boolean): void {
    const { state } = this;
    state.list.push({ codename: this.nextCodename, name: undefined, root: pane, focus: pane, zoomed: false });
    state.codenames.issued++;
    if (focus) state.active = state.list.length - 1;
    this.changed.emit();
  }

  /** Puts a pane beside the tab's focused one, and focuses it. */
  split(tab: Tab, pane: number, direction: Direction): void {
    this.#update(tab, { root: insert(tab.root, tab.focus, pane, direction), focus: pane, zoomed: false });
  }

  remove(pane: number): void {
    const tab = this.tabOf(pane);
    if (!tab) return;
    const root = without(tab.root, pane);
    if (root === undefined) {
      this.#retire(tab);
    } else if (tab.focus === pane) {
      // Focus goes to the pane that takes over the room.
      const [parent] = ancestors(tab.root, pane) as [Split];
      const heir = parent.first === pane ? panesOf(parent.second)[0] : panesOf(parent.first).at(-1);
      this.#update(tab, { root, focus: heir as number, zoomed: false });
    } else {
      this.#update(tab, { root, zoomed: tab.zoomed && typeof root !== "number" });
    }
  }

  select(index: number): void {
    if (!this.list[index]) return;
    this.state.active = index;
    this.changed.emit();
  }

  step(by: 1 | -1): void {
    this.select((this.state.active + by + this.list.length) % this.list.length);
  }

  /** Moves the active tab along the strip. */
  shift(by: 1 | -1): void {
    const { list, active } = this.state;
    if (!list[active + by]) return;
    list.splice(active + by, 0, ...list.splice(active, 1));
    this.select(active + by);
  }

  /** Brings a pane into view, in whichever tab it is. */
  focus(pane: number): void {
    const tab = this.tabOf(pane);
    if (!tab) return;
    this.state.active = this.list.indexOf(tab);
    this.#update(tab, { focus: pane, zoomed: tab.zoomed && tab.focus === pane });
  }

  toggleZoom(tab: Tab): void {
    this.#update(tab, { zoomed: !tab.zoomed && typeof tab.root !== "number" });
  }

  /** An empty name brings back the automatic label. */
  rename(tab: Tab, name: string): void {
    this.#update(tab, { name: graphemes(cleanLine(name)).slice(0, MAX_NAME).join("") || undefined });
  }

  setRatio(split: Split, ratio: number): void {
    if (split.ratio === ratio) return;
    split.ratio = ratio;
    this.changed.emit();
  }

  #update(tab: Tab, change: Partial<Tab>): void {
    Object.assign(tab, change);
    this.changed.emit();
  }

  #retire(tab: Tab): void {
    const { state } = this;
    const index = state.list.indexOf(tab);
    state.list.splice(index, 1);
    if (index <= state.active) state.active = Math.max(0, state.active - 1);
    this.changed.emit();
  }
}

/** The panes in view. On a screen too small for its splits, a tab shows its focused pane alone. */
export function arrangeTab(tab: Tab, area: Rect): Arrangement {
  return arrange(tab.zoomed || !fits(tab.root, area) ? tab.focus : tab.root, area);
}

/** The operator's name for a tab, or else what runs in it. */
export function tabLabel(tab: Tab, panes: readonly { label: string; agent: boolean }[]): string {
  const labels = new Set(panes.map((pane) => pane.label));
  const automatic = labels.size === 1 ? [...labels].join("") : panes.every((pane) => pane.agent) ? "Agents" : "Mix";
  return (tab.name ?? automatic) + (panes.length > 1 ? ` (${panes.length})` : "");
}
