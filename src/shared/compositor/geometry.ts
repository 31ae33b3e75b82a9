/** Zero-based cells. */
export interface Point {
  readonly x: number;
  readonly y: number;
}

export interface Size {
  readonly cols: number;
  readonly rows: number;
}

export interface Rect extends Point, Size {}

export function contains(rect: Rect, { x, y }: Point): boolean {
  return x >= rect.x && x < rect.x + rect.cols && y >= rect.y && y < rect.y + rect.rows;
}

export function clamp(value: number, least: number, most: number): number {
  return Math.max(least, Math.min(most, value));
}
