import { columns } from "../../src/shared/text.ts";

/** A multiple of a peer's figure, or with no peer a bound in the row's unit. `peer: "best"` is the highest of them. */
export type Target = ({ atMost: number } | { atLeast: number }) & { peer?: string };

export interface Row {
  measure: string;
  unit: string;
  ours: number;
  /** Measured in the same run. */
  peers?: Record<string, number>;
  target?: Target;
}

/** A suite's default export: it yields each row as soon as it is measured. */
export type Suite = () => AsyncIterable<Row>;

function figure(value: number): string {
  return value >= 1000 ? value.toFixed(0) : String(Number(value.toPrecision(3)));
}

function verdict({ ours, peers = {}, target, unit }: Row): string[] {
  if (!target) return [];
  const base = target.peer === "best" ? Math.max(...Object.values(peers)) : target.peer ? peers[target.peer] : 1;
  const value = ours / (base ?? Number.NaN);
  const [bound, met] =
    "atMost" in target
      ? [`≤ ${target.atMost}`, value <= target.atMost]
      : [`≥ ${target.atLeast}`, value >= target.atLeast];
  const goal = target.peer ? `${value.toFixed(2)}× ${target.peer}, target ${bound}×` : `target ${bound} ${unit}`;
  return [goal, met ? "met" : "MISSED"];
}

export function renderRows(rows: readonly Row[]): string {
  const cells = rows.map((row) => [
    row.measure,
    `${figure(row.ours)} ${row.unit}`,
    Object.entries(row.peers ?? {})
      .map(([name, value]) => `${name} ${figure(value)}`)
      .join(", "),
    ...verdict(row),
  ]);
  return columns([["measure", "jackin", "peers"], ...cells], "  ");
}
