import { Deck } from "../../src/host/console/deck.ts";
import { Roster } from "../../src/host/console/roster.ts";
import { ConsoleView } from "../../src/host/console/view.ts";
import { Grid } from "../../src/shared/compositor/grid.ts";
import { themeFor } from "../../src/shared/compositor/theme.ts";
import { InputDecoder } from "../../src/shared/input/decode.ts";
import { Signal } from "../../src/shared/signal.ts";
import { linkPair } from "./link-pair.ts";
import { manifest } from "./manifests.ts";
import { ManualClock } from "./manual-clock.ts";

export function textOf(grid: Grid): string[] {
  return Array.from({ length: grid.rows }, (_, y) =>
    Array.from({ length: grid.cols }, (_, x) => grid.textAt(x, y))
      .join("")
      .trimEnd(),
  );
}

/** The console's view over a scripted fleet, whose daemons are the far ends of links in memory. */
export class ConsoleRig {
  readonly clock = new ManualClock();
  readonly fleet = { changed: new Signal(), linked: new Signal(), members: new Map() };
  readonly deck = new Deck(undefined, new Roster(this.fleet), this.clock);
  readonly view = new ConsoleView(this.deck, "~/code/shop");

  session(state: string, minutes = 0, changes = {}) {
    const since = this.clock.wall() - minutes * 60_000;
    return { id: 1, label: "Claude", agent: "claude", state, since, outcome: null, message: null, ...changes };
  }

  /** Adds a running instance, and gives its daemon's end of the link. */
  add(id: string, workspace: string, sessions: object[], changes = {}) {
    const { client, server } = linkPair({ clock: this.clock });
    const instance = manifest({ id, workspace, ...changes });
    this.set(id, { instance, state: { kind: "running" }, sessions, link: client });
    this.fleet.linked.emit({ instance, link: client });
    return server;
  }

  /** Without changes, the instance is gone. */
  set(id: string, changes?: object) {
    const before = this.fleet.members.get(id);
    const member = changes && { ...before, ...changes };
    if (member) this.fleet.members.set(id, member);
    else this.fleet.members.delete(id);
    this.fleet.changed.emit({ id, member, before });
  }

  type(keys: string) {
    const decoder = new InputDecoder();
    for (const event of [...decoder.push(Buffer.from(keys)), ...decoder.flush()]) this.view.input(event);
  }

  draw(cols = 100, rows = 23): Grid {
    const grid = new Grid(cols, rows);
    this.view.draw(grid, { x: 0, y: 0, cols, rows }, themeFor(0));
    return grid;
  }

  text(cols?: number, rows?: number): string {
    return textOf(this.draw(cols, rows)).join("\n");
  }
}
