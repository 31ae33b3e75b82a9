import { contains, type Point, type Rect } from "../../../shared/compositor/geometry.ts";

/** A place that can be clicked, until the next full frame. */
export interface Spot {
  /** The same from frame to frame. */
  readonly id: string;
  readonly rect: Rect;
  click(double: boolean): void;
}

export class Spots {
  hovered: string | undefined;
  #all: Spot[] = [];

  clear(): void {
    this.#all = [];
  }

  /** Returns whether the pointer is over it. */
  add(spot: Spot): boolean {
    this.#all.push(spot);
    return spot.id === this.hovered;
  }

  at(point: Point): Spot | undefined {
    return this.#all.findLast(({ rect }) => contains(rect, point));
  }
}
