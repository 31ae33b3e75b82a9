import { clamp, type Point, type Rect } from "../../shared/compositor/geometry.ts";

export type Direction = "left" | "right" | "up" | "down";
/** `x` puts the two halves side by side, `y` one above the other. */
export type Axis = "x" | "y";

export interface Split {
  readonly axis: Axis;
  /** The first half's share. */
  ratio: number;
  first: Tree;
  second: Tree;
}

/** A pane's id, or a split. */
export type Tree = number | Split;

/** The one-cell line between the halves of a split. */
export interface Divider {
  readonly split: Split;
  readonly rect: Rect;
  /** All that the split covers. */
  readonly area: Rect;
}

export interface Arrangement {
  readonly panes: Map<number, Rect>;
  readonly dividers: Divider[];
}

/** The smallest pane that a split or a drag may leave. */
const LEAST = { x: 4, y: 2 } as const;

export const axisOf = (direction: Direction): Axis => (direction === "left" || direction === "right" ? "x" : "y");
const isForward = (direction: Direction): boolean => direction === "right" || direction === "down";
const lengthOf = (rect: Rect, axis: Axis): number => (axis === "x" ? rect.cols : rect.rows);

export function panesOf(tree: Tree): number[] {
  return typeof tree === "number" ? [tree] : [...panesOf(tree.first), ...panesOf(tree.second)];
}

export function insert(tree: Tree, beside: number, pane: number, direction: Direction): Tree {
  if (typeof tree !== "number") {
    const [first, second] = [insert(tree.first, beside, pane, direction), insert(tree.second, beside, pane, direction)];
    return { ...tree, first, second };
  }
  if (tree !== beside) return tree;
  const [first, second] = isForward(direction) ? [tree, pane] : [pane, tree];
  return { axis: axisOf(direction), ratio: 0.5, first, second };
}

export function without(tree: Tree, pane: number): Tree | undefined {
  if (typeof tree === "number") return tree === pane ? undefined : tree;
  const [first, second] = [without(tree.first, pane), without(tree.second, pane)];
  return first === undefined || second === undefined ? (first ?? second) : { ...tree, first, second };
}

/** The splits above a pane, nearest first. */
export function ancestors(tree: Tree, pane: number): Split[] {
  if (typeof tree === "number" || !panesOf(tree).includes(pane)) return [];
  return [...ancestors(tree.first, pane), ...ancestors(tree.second, pane), tree];
}

function least(tree: Tree, axis: Axis): number {
  if (typeof tree === "number") return LEAST[axis];
  const [first, second] = [least(tree.first, axis), least(tree.second, axis)];
  return tree.axis === axis ? first + 1 + second : Math.max(first, second);
}

export function fits(tree: Tree, area: Rect): boolean {
  return least(tree, "x") <= area.cols && least(tree, "y") <= area.rows;
}

function firstLength(split: Split, area: Rect, wanted: number): number {
  const room = lengthOf(area, split.axis) - 1;
  return clamp(wanted, least(split.first, split.axis), room - least(split.second, split.axis));
}

/** Where each pane and divider goes. The tree must fit the area. */
export function arrange(tree: Tree, area: Rect, into: Arrangement = { panes: new Map(), dividers: [] }): Arrangement {
  if (typeof tree === "number") {
    into.panes.set(tree, area);
    return into;
  }
  const whole = lengthOf(area, tree.axis);
  const first = firstLength(tree, area, Math.round((whole - 1) * tree.ratio));
  const slice = (offset: number, length: number): Rect =>
    tree.axis === "x" ? { ...area, x: area.x + offset, cols: length } : { ...area, y: area.y + offset, rows: length };
  into.dividers.push({ split: tree, rect: slice(first, 1), area });
  arrange(tree.first, slice(0, first), into);
  return arrange(tree.second, slice(first + 1, whole - first - 1), into);
}

/** The ratio that puts a divider at a point, or as near as both halves allow. */
export function ratioAt({ split, area }: Divider, point: Point): number {
  const first = firstLength(split, area, point[split.axis] - area[split.axis]);
  return clamp(first / (lengthOf(area, split.axis) - 1), 0.05, 0.95);
}

/** The ratio after one key press: a twentieth of the split, and at least one cell. */
export function ratioAfterStep(divider: Divider, direction: Direction): number {
  const step = Math.max(1, Math.round(lengthOf(divider.area, divider.split.axis) / 20));
  const shift = isForward(direction) ? step : -step;
  return ratioAt(divider, { x: divider.rect.x + shift, y: divider.rect.y + shift });
}

/** The pane across the divider in that direction which shares most of its edge. */
export function neighbour(panes: ReadonlyMap<number, Rect>, pane: number, direction: Direction): number | undefined {
  const from = panes.get(pane);
  if (!from) return undefined;
  const along = axisOf(direction);
  const across = along === "x" ? "y" : "x";
  const end = (rect: Rect, axis: Axis): number => rect[axis] + lengthOf(rect, axis);
  let best: { id: number; shared: number } | undefined;
  for (const [id, to] of panes) {
    const gap = isForward(direction) ? to[along] - end(from, along) : from[along] - end(to, along);
    const shared = Math.min(end(from, across), end(to, across)) - Math.max(from[across], to[across]);
    if (gap === 1 && shared > (best?.shared ?? 0)) best = { id, shared };
  }
  return best?.id;
}
