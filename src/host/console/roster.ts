import { GitChanged, LinesChanged, WatchGit } from "../../shared/protocol/messages/git.ts";
import type { SessionStatus } from "../../shared/protocol/messages/status.ts";
import { ReadUsage, UsageChanged } from "../../shared/protocol/messages/usage.ts";
import { Signal } from "../../shared/signal.ts";
import type { Fleet } from "../operations/fleet/fleet.ts";
import { type Details, filtered, inQueueOrder, type Row, rowOf } from "./rows.ts";

const ignore = (): void => undefined;

/** The fleet as the list shows it: ordered, filtered, and with one instance and one of its panes selected. */
export class Roster {
  readonly changed = new Signal();
  /** The engine has answered, or failed to: an empty list is now the truth. */
  listed = false;
  readonly #details = new Map<string, Details>();
  #all: Row[] | undefined;
  #query = "";
  // The selection stays with its instance while the order changes, so that a key never lands on another.
  #chosen: { id: string; index: number; session?: number | undefined } | undefined;

  constructor(private readonly fleet: Pick<Fleet, "changed" | "linked" | "members">) {
    fleet.changed.on(({ id, member }) => {
      if (!member) this.#details.delete(id);
      this.#stale();
    });
    fleet.linked.on(({ instance: { id }, link }) => {
      link.on(GitChanged, (git) => this.#learn(id, { git }));
      link.on(LinesChanged, (lines) => this.#learn(id, { lines }));
      link.on(UsageChanged, (usage) => this.#learn(id, { usage }));
      // A daemon that does not answer leaves its columns empty.
      link.call(WatchGit, {}).catch(ignore);
      link.call(ReadUsage, { quota: "cached", watch: true }).then((usage) => this.#learn(id, { usage }), ignore);
    });
  }

  get all(): Row[] {
    this.#all ??= inQueueOrder([...this.fleet.members].map(([id, member]) => rowOf(member, this.#details.get(id))));
    return this.#all;
  }

  get shown(): Row[] {
    return filtered(this.all, this.#query);
  }

  /** When the selected instance leaves the list, the one that takes its place is selected. */
  get selected(): Row | undefined {
    const { shown } = this;
    const kept = shown.findIndex(({ id }) => id === this.#chosen?.id);
    const index = kept >= 0 ? kept : Math.min(this.#chosen?.index ?? 0, shown.length - 1);
    const row = shown[index];
    if (row) this.#chosen = { id: row.id, index, session: kept >= 0 ? this.#chosen?.session : undefined };
    return row;
  }

  /** The pane that the operator picked, or else the one that needs them first. */
  get session(): SessionStatus | undefined {
    const row = this.selected;
    return row?.lead && (row.sessions.find(({ id }) => id === this.#chosen?.session) ?? row.lead);
  }

  markListed(): void {
    this.listed = true;
    this.changed.emit();
  }

  filter(query: string): void {
    this.#query = query;
    if (query) this.#chosen = undefined;
  }

  select(id: string, session?: number): void {
    this.#chosen = { id, index: this.#chosen?.index ?? 0, session };
  }

  move(by: number): void {
    const { shown, selected } = this;
    const row = selected && shown[Math.max(0, Math.min(shown.length - 1, shown.indexOf(selected) + by))];
    if (row && row !== selected) this.select(row.id);
  }

  nextPane(): void {
    const { selected, session } = this;
    if (!selected || !session) return;
    const { id, sessions } = selected;
    this.select(id, sessions[(sessions.indexOf(session) + 1) % sessions.length]?.id);
  }

  #learn(id: string, details: Details): void {
    if (!this.fleet.members.has(id)) return;
    this.#details.set(id, { ...this.#details.get(id), ...details });
    this.#stale();
  }

  #stale(): void {
    this.#all = undefined;
    this.changed.emit();
  }
}
