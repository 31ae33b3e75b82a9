import type { Grid } from "../../shared/compositor/grid.ts";
import type { Theme } from "../../shared/compositor/theme.ts";
import type { Hint } from "../../shared/compositor/widgets/hints.ts";
import { pressed } from "../../shared/compositor/widgets/widget.ts";
import { type KeyEvent, MOD } from "../../shared/input/events.ts";
import type { Mode } from "../ui/input/mode.ts";
import type { Parts } from "../ui/parts.ts";
import type { Target } from "./targets.ts";

const LABELS = "asdfghjklqwertyuiopzxcvbnm";

/** Puts a letter on each link and file in view. Those that lead to the same place share one. */
export class PickMode implements Mode {
  readonly name = "pick";
  readonly #choices: Target[][];
  #page = 0;

  constructor(
    private readonly ui: Parts,
    targets: readonly Target[],
    private readonly choose: (target: Target) => void,
  ) {
    const place = ({ kind, text, pane }: Target): string => (kind === "link" ? text : `${pane.id} ${text}`);
    this.#choices = [...Map.groupBy(targets, place).values()];
  }

  get #pages(): number {
    return Math.ceil(this.#choices.length / LABELS.length);
  }

  get #labelled(): Target[][] {
    return this.#choices.slice(this.#page * LABELS.length, (this.#page + 1) * LABELS.length);
  }

  hints(): Hint[] {
    const more: Hint[] = this.#pages > 1 ? [["Tab", "more"]] : [];
    return [["letter", "open or export"], ["Shift+letter", "copy"], ...more, ["Esc", "back"]];
  }

  key(event: KeyEvent): "stay" | "leave" {
    if (pressed(event, "escape", "C-c")) return "leave";
    if (pressed(event, "tab")) this.#page = (this.#page + 1) % this.#pages;
    const target = event.mods & ~MOD.shift ? undefined : this.#labelled[[...LABELS].indexOf(event.key)]?.[0];
    if (!target) return "stay";
    if (event.mods) this.ui.alerts.copy(target.text, target.kind === "link" ? "Link" : "Path");
    else this.choose(target);
    return "leave";
  }

  draw(grid: Grid, _placed: unknown, theme: Theme): void {
    // Last to first, so that no label is covered by the address of the link before it.
    for (const [index, targets] of [...this.#labelled.entries()].reverse()) {
      for (const { pane, start, hidden, text } of targets) {
        const rect = this.ui.desk.view.panes.get(pane);
        const row = start.line - this.ui.viewport(pane).top;
        if (!rect || row < 0 || row >= rect.rows) continue;
        const [x, y] = [rect.x + start.column, rect.y + row];
        grid.text(x, y, LABELS.charAt(index), theme.solid.warning);
        if (hidden) grid.text(x + 1, y, text, theme.raised.accent, Math.max(0, rect.cols - start.column - 1));
      }
    }
  }
}
