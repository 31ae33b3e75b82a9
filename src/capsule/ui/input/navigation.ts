import { pressed, rowsMoved } from "../../../shared/compositor/widgets/widget.ts";
import type { KeyEvent } from "../../../shared/input/events.ts";
import { ancestors, axisOf, type Direction, ratioAfterStep } from "../../layout/tree.ts";
import type { Pane } from "../../panes/pane.ts";
import type { Parts } from "../parts.ts";
import type { Mode } from "./mode.ts";

export const DIRECTION_KEYS: Readonly<Record<Direction, string>> = { left: "h", down: "j", up: "k", right: "l" };
export const DIRECTIONS = Object.keys(DIRECTION_KEYS) as Direction[];

function directionOf(event: KeyEvent): Direction | undefined {
  return DIRECTIONS.find((direction) => event.key === direction || event.key === DIRECTION_KEYS[direction]);
}

/** Moves the focused pane's nearest divider that can go that way. */
export function moveDivider({ desk }: Parts, direction: Direction): void {
  const tab = desk.tabs.active;
  const split = tab && ancestors(tab.root, tab.focus).find(({ axis }) => axis === axisOf(direction));
  const divider = desk.view.dividers.find((shown) => shown.split === split);
  if (divider) desk.tabs.setRatio(divider.split, ratioAfterStep(divider, direction));
}

export function resizeMode(ui: Parts): Mode {
  return {
    name: "resize",
    pane: ui.desk.focused,
    hints: () => [
      ["←↓↑→", "move the divider"],
      ["Esc", "done"],
    ],
    key(event) {
      const direction = directionOf(event);
      if (direction) moveDivider(ui, direction);
      return direction ? "stay" : pressed(event, "escape", "enter", "q", "C-c") ? "leave" : "pass";
    },
  };
}

/** After a click on a tab. */
export function tabStripMode({ desk }: Parts): Mode {
  return {
    name: "tabs",
    hints: () => [
      ["←→", "switch tab"],
      ["↓", "back to the pane"],
    ],
    key(event) {
      if (!pressed(event, "left", "right")) return pressed(event, "down", "escape") ? "leave" : "pass";
      desk.tabs.step(event.key === "left" ? -1 : 1);
      return "stay";
    },
  };
}

export function scrollMode(ui: Parts, pane: Pane): Mode {
  const viewport = ui.viewport(pane);
  const rowsFor = (event: KeyEvent): number => {
    const page = Math.max(1, pane.rows - 1);
    const moves: [keys: string[], rows: number][] = [
      [["k"], -1],
      [["j"], 1],
      [["b", "C-b"], -page],
      [["space", "f", "C-f"], page],
      [["u", "C-u"], -Math.ceil(page / 2)],
      [["d", "C-d"], Math.ceil(page / 2)],
      [["g", "home"], Number.NEGATIVE_INFINITY],
      [["G", "end"], Number.POSITIVE_INFINITY],
    ];
    return moves.find(([keys]) => pressed(event, ...keys))?.[1] ?? rowsMoved(event, page);
  };
  return {
    name: "scroll",
    pane,
    hints: () => [
      ["↑↓", "line"],
      ["PgUp PgDn", "page"],
      ["/", "search"],
      ["g G", "top, end"],
      ["Esc", "live"],
    ],
    key(event) {
      const rows = rowsFor(event);
      if (rows !== 0) viewport.scrollBy(rows);
      else if (pressed(event, "/", "?")) ui.run("search");
      else if (!pressed(event, "escape", "q", "enter", "C-c")) return "pass";
      else {
        viewport.reset();
        return "leave";
      }
      return "stay";
    },
  };
}
