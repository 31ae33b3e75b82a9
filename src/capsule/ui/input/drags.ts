import type { Cancel } from "../../../shared/clock.ts";
import { clamp, type Point, type Rect } from "../../../shared/compositor/geometry.ts";
import { encodeInput } from "../../../shared/input/encode.ts";
import type { MouseEvent } from "../../../shared/input/events.ts";
import type { PointerShape } from "../../../shared/protocol/messages/attach.ts";
import { type Divider, ratioAt } from "../../layout/tree.ts";
import type { Pane } from "../../panes/pane.ts";
import type { Parts } from "../parts.ts";
import { compare, type Range } from "../text/lines.ts";
import type { Viewport } from "../viewport.ts";

/** What has the mouse between a press and its release. */
export interface Drag {
  readonly pointer: PointerShape;
  move(event: MouseEvent): void;
  /** Without an event, the release never came. */
  end?(event: MouseEvent | undefined): void;
}

const SCROLL_MS = 40;

/** Gives a pane's program the event, at the nearest of its own cells. */
export function forward(pane: Pane, rect: Rect, event: MouseEvent): void {
  const [x, y] = [clamp(event.x - rect.x, 0, rect.cols - 1), clamp(event.y - rect.y, 0, rect.rows - 1)];
  const bytes = encodeInput({ ...event, x, y }, pane.modes);
  if (bytes.length > 0) pane.write(bytes);
}

export function forwardDrag({ alerts }: Parts, pane: Pane, rect: Rect, press: MouseEvent): Drag {
  forward(pane, rect, press);
  return {
    pointer: "default",
    move: (event) => forward(pane, rect, event),
    end(event) {
      if (!event) return;
      // Programs that select text themselves copy it on the release.
      alerts.noteGesture(pane);
      forward(pane, rect, event);
    },
  };
}

export function dividerDrag({ desk }: Parts, divider: Divider): Drag {
  return { pointer: "grabbing", move: (event) => desk.tabs.setRatio(divider.split, ratioAt(divider, event)) };
}

export function scrollbarDrag(viewport: Viewport, rect: Rect, press: Point): Drag {
  const move = ({ y }: Point): void => {
    const { firstLine, screenLine } = viewport.pane;
    viewport.scrollTo(firstLine + Math.round(((screenLine - firstLine) * (y - rect.y)) / Math.max(1, rect.rows - 1)));
  };
  move(press);
  return { pointer: "grabbing", move };
}

export function selectAndCopy({ alerts }: Parts, viewport: Viewport, range: Range | undefined): void {
  viewport.select(range);
  const text = viewport.selectedText;
  if (text.trim() === "") viewport.select(undefined);
  else alerts.copy(text);
}

/** Selects from the press to the pointer, scrolling while that is above or below the pane. */
export function selectionDrag(ui: Parts, viewport: Viewport, rect: Rect, press: Point): Drag {
  const anchor = viewport.positionAt(rect, press);
  const { epoch } = viewport.pane;
  let stopScrolling: Cancel | undefined;
  const move = (point: Point): void => {
    stopScrolling?.();
    const moved = viewport.selection !== undefined || point.x !== press.x || point.y !== press.y;
    if (!moved || viewport.pane.epoch !== epoch) return;
    const beyond = point.y - clamp(point.y, rect.y, rect.y + rect.rows - 1);
    const before = viewport.top;
    if (beyond !== 0) viewport.scrollBy(beyond);
    const x = beyond === 0 ? point.x : beyond * Number.POSITIVE_INFINITY;
    const head = viewport.positionAt(rect, { x, y: point.y });
    viewport.select(compare(head, anchor) < 0 ? { start: head, end: anchor } : { start: anchor, end: head });
    if (viewport.top !== before) stopScrolling = ui.clock.after(SCROLL_MS, () => move(point));
  };
  return {
    pointer: "text",
    move,
    end(event) {
      if (event && !viewport.selection) move(event);
      stopScrolling?.();
      if (event) selectAndCopy(ui, viewport, viewport.selection);
    },
  };
}
