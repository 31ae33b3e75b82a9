import { contains, type Point, type Rect } from "../../../shared/compositor/geometry.ts";
import { rowsMoved } from "../../../shared/compositor/widgets/widget.ts";
import { encodeInput } from "../../../shared/input/encode.ts";
import { MOD, type MouseEvent } from "../../../shared/input/events.ts";
import { pressOf } from "../../../shared/input/keys.ts";
import type { PointerShape } from "../../../shared/protocol/messages/attach.ts";
import type { Divider } from "../../layout/tree.ts";
import type { Pane } from "../../panes/pane.ts";
import { type Spot, Spots } from "../chrome/spots.ts";
import type { Parts } from "../parts.ts";
import { type Position, type Range, wrappedRows } from "../text/lines.ts";
import { linkAt, tokenAt } from "../text/tokens.ts";
import { type Drag, dividerDrag, forward, forwardDrag, scrollbarDrag, selectAndCopy, selectionDrag } from "./drags.ts";

const DOUBLE_CLICK_MS = 500;
const LINK_MODS = MOD.alt | MOD.ctrl;

export interface HoveredLink {
  readonly pane: Pane;
  readonly target: string;
  readonly range?: Range | undefined;
}

type Target =
  | { kind: "spot"; spot: Spot }
  | { kind: "dialog" }
  | { kind: "divider"; divider: Divider }
  /** `program` is a pane whose program uses the mouse; `text` is any other. */
  | { kind: "program" | "text" | "scrollbar"; pane: Pane; rect: Rect }
  | { kind: "nothing" };

/** Routes the mouse to the chrome, a dialog, a divider, a selection or a pane's program. */
export class Mouse {
  readonly spots = new Spots();
  /** The link under the pointer, whose target the bottom row shows. */
  link: HoveredLink | undefined;
  #drag: Drag | undefined;
  #click: (Point & { at: number; count: number }) | undefined;

  constructor(private readonly ui: Parts) {}

  input(event: MouseEvent): void {
    const drag = this.#drag;
    if (drag && event.action === "move" && event.button !== "none") {
      drag.move(event);
      return;
    }
    if (event.action === "wheel") {
      this.#wheel(event, this.#targetAt(event));
      return;
    }
    this.#drag = undefined;
    drag?.end?.(event.action === "release" ? event : undefined);
    if (event.action === "press") this.#drag = this.#press(event, this.#targetAt(event));
    this.#hover(event, this.#targetAt(event));
  }

  /** The pointer has left, or what it was over has gone. */
  leave(): void {
    this.#drag?.end?.(undefined);
    this.#drag = undefined;
    this.#setHover(undefined, undefined);
  }

  /** A key comes between two clicks, and ends the look at a link. */
  noteKey(): void {
    this.#click = undefined;
    if (this.link) this.#setHover(undefined, undefined);
  }

  #targetAt(point: Point): Target {
    const { dialogs, desk } = this.ui;
    const spot = this.spots.at(point);
    if (spot && (!dialogs.top || spot.id.startsWith("toast"))) return { kind: "spot", spot };
    if (dialogs.top) return { kind: "dialog" };
    const divider = desk.view.dividers.find(({ rect }) => contains(rect, point));
    if (divider) return { kind: "divider", divider };
    for (const [pane, rect] of desk.view.panes) {
      if (!contains(rect, point)) continue;
      if (this.ui.viewport(pane).scrolledTo !== undefined) {
        return { kind: point.x === rect.x + rect.cols - 1 ? "scrollbar" : "text", pane, rect };
      }
      return { kind: pane.modes.mouseTracking === "none" ? "text" : "program", pane, rect };
    }
    return { kind: "nothing" };
  }

  #press(event: MouseEvent & { button: string }, target: Target): Drag | undefined {
    const { ui } = this;
    const left = event.button === "left";
    if (target.kind === "dialog") {
      this.#click = undefined;
      ui.dialogs.input(event);
      return undefined;
    }
    const clicks = left ? this.#countClick(event) : 0;
    ui.modes.set(undefined);
    // The menu must leave the selection alone, since some of its actions use it.
    const opensMenu = target.kind === "spot" && target.spot.id === "menu";
    if (ui.desk.focused && !opensMenu) ui.viewport(ui.desk.focused).select(undefined);
    if (target.kind === "spot" && left) target.spot.click(clicks === 2);
    if (target.kind === "divider" && left) return dividerDrag(ui, target.divider);
    if (!("pane" in target)) return undefined;
    const { pane, rect } = target;
    if (pane !== ui.desk.focused) ui.desk.tabs.focus(pane.id);
    ui.alerts.noteGesture(pane);
    if (target.kind === "program") return forwardDrag(ui, pane, rect, event);
    if (!left) return undefined;
    const viewport = ui.viewport(pane);
    if (target.kind === "scrollbar") return scrollbarDrag(viewport, rect, event);
    const position = viewport.positionAt(rect, event);
    if (event.mods & LINK_MODS && ui.modifiedClicks.some((take) => take(pane, position))) return undefined;
    if (clicks === 1) return selectionDrag(ui, viewport, rect, event);
    selectAndCopy(ui, viewport, clicks === 2 ? tokenAt(pane, position)?.range : wholeLine(pane, position));
    return undefined;
  }

  /** 1, 2 or 3, and then from 1 again. */
  #countClick({ x, y }: Point): number {
    const last = this.#click;
    const at = this.ui.clock.now();
    const count = last && last.x === x && last.y === y && at - last.at <= DOUBLE_CLICK_MS ? (last.count % 3) + 1 : 1;
    this.#click = { x, y, at, count };
    return count;
  }

  #wheel(event: MouseEvent, target: Target): void {
    this.#setHover(this.spots.hovered, undefined);
    if (target.kind === "dialog") this.ui.dialogs.input(event);
    if (!("pane" in target)) return;
    const { pane, rect } = target;
    const rows = rowsMoved(event, 0);
    if (target.kind === "program") {
      forward(pane, rect, event);
    } else if (pane.alternate) {
      const arrow = encodeInput(pressOf({ key: rows < 0 ? "up" : "down", mods: 0 }), pane.modes);
      for (let step = 0; step < Math.abs(rows); step++) pane.write(arrow);
    } else {
      this.ui.viewport(pane).scrollBy(rows);
    }
  }

  #hover(event: MouseEvent, target: Target): void {
    const link = this.#drag ? undefined : this.#linkAt(event, target);
    this.#setHover(target.kind === "spot" ? target.spot.id : undefined, link);
    if (event.action === "move" && target.kind === "dialog") this.ui.dialogs.input(event);
    if (event.action === "move" && event.button === "none" && target.kind === "program" && !link) {
      forward(target.pane, target.rect, event);
    }
    this.ui.display.setPointer(this.#drag?.pointer ?? (link ? "pointer" : this.#pointerOver(event, target)));
  }

  /** With Alt or Ctrl held, any link. Without, only one whose text hides its target, and only where we have the mouse. */
  #linkAt(event: MouseEvent, target: Target): HoveredLink | undefined {
    if (target.kind !== "text" && target.kind !== "program") return undefined;
    const { pane, rect } = target;
    const position = this.ui.viewport(pane).positionAt(rect, event);
    const wanted = event.mods & LINK_MODS || (target.kind === "text" && pane.linkAt(position.line, position.column));
    const link = wanted ? linkAt(pane, position) : undefined;
    return link && { pane, ...link };
  }

  #pointerOver(point: Point, target: Target): PointerShape {
    if (target.kind === "divider") return target.divider.split.axis === "x" ? "ew-resize" : "ns-resize";
    if (target.kind === "dialog") return this.ui.dialogs.top?.isClickable?.(point) ? "pointer" : "default";
    if (target.kind === "spot" || target.kind === "scrollbar") return "pointer";
    return target.kind === "text" ? "text" : "default";
  }

  #setHover(spot: string | undefined, link: HoveredLink | undefined): void {
    const sameLink = link?.target === this.link?.target && Bun.deepEquals(link?.range, this.link?.range);
    if (spot === this.spots.hovered && sameLink) return;
    this.spots.hovered = spot;
    this.link = link;
    this.ui.display.invalidate();
  }
}

function wholeLine(pane: Pane, { line }: Position): Range {
  const [first, last] = wrappedRows(pane, line, Number.POSITIVE_INFINITY);
  return { start: { line: first, column: 0 }, end: { line: last, column: pane.cols - 1 } };
}
