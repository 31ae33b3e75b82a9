import type { Checks } from "../../shared/protocol/messages/git.ts";
import { compactCount } from "../../shared/usage/describe.ts";
import { tokenCount } from "../../shared/usage/tokens.ts";
import { needsOperator, type Row } from "./rows.ts";
import { type Span, spansWidth } from "./spans.ts";

export interface Column {
  readonly title: string;
  readonly cell: (row: Row, now: number) => Span[];
  /** The lowest is left out first on a narrow screen. */
  readonly worth: number;
  /** It may be cut down to this width before any column is left out. */
  readonly least?: number;
  readonly right?: boolean;
}

export const COLUMN_GAP = 2;
const WIDEST = 40;
const CI: Record<Checks["state"], Span[]> = {
  none: [],
  failing: [["✗", "danger"]],
  cancelled: [["✗", "warning"]],
  pending: [["…", "warning"]],
  passing: [["✓", "good"]],
};

function age(ms: number): string {
  const minutes = Math.floor(ms / 60_000);
  if (!(minutes >= 1)) return "now";
  return minutes < 60
    ? `${minutes}m`
    : minutes < 1440
      ? `${Math.floor(minutes / 60)}h`
      : `${Math.floor(minutes / 1440)}d`;
}

export function changedLines({ lines }: Pick<Row, "lines">): Span[] {
  if (!lines || lines.added + lines.deleted === 0) return [];
  return [
    [`+${compactCount(lines.added)}`, "good"],
    [` -${compactCount(lines.deleted)}`, "danger"],
  ];
}

export function usage(row: Row): Span[] {
  const total = row.usage?.total;
  if (!total || tokenCount(total) === 0) return [];
  return [[`${compactCount(tokenCount(total))}${total.cost ? ` $${total.cost.toFixed(2)}` : ""}`, "muted"]];
}

export function ci({ git }: Row): Span[] {
  return CI[git?.pullRequest?.checks?.state ?? "none"];
}

const COLUMNS: readonly Column[] = [
  { title: "  STATE", worth: 9, cell: ({ standing: { mark, word, tone } }) => [[`${mark} ${word}`, tone]] },
  {
    title: "FOR",
    worth: 7,
    right: true,
    cell: (row, now) => [[age(now - row.since), needsOperator(row) ? "text" : "muted"]],
  },
  {
    title: "WORKSPACE",
    worth: 8,
    least: 10,
    cell: (row) => [[row.workspace, needsOperator(row) ? "strong" : row.state.kind === "running" ? "text" : "muted"]],
  },
  { title: "ID", worth: 0, cell: ({ id }) => [[id, "muted"]] },
  { title: "AGENT", worth: 6, least: 8, cell: ({ agent, lead }) => [[agent, lead ? "text" : "muted"]] },
  { title: "BRANCH", worth: 4, least: 10, cell: ({ git }) => (git?.branch ? [[git.branch, "text"]] : []) },
  { title: "PR", worth: 3, cell: ({ git }) => (git?.pullRequest ? [[`#${git.pullRequest.number}`, "accent"]] : []) },
  { title: "CI", worth: 2, cell: ci },
  { title: "LINES", worth: 5, right: true, cell: changedLines },
  { title: "USAGE", worth: 1, right: true, cell: usage },
];

interface Fitted {
  readonly column: Column;
  cols: number;
}

/** The columns that fit in `room`, and their widths. One that is empty in every row takes none. */
export function fitColumns(rows: readonly Row[], room: number, now: number): Fitted[] {
  let fitted = COLUMNS.flatMap((column): Fitted[] => {
    const widest = rows.reduce((most, row) => Math.max(most, spansWidth(column.cell(row, now))), 0);
    return widest > 0 ? [{ column, cols: Math.min(WIDEST, Math.max(widest, column.title.length)) }] : [];
  });
  const least = ({ column, cols }: Fitted): number => Math.min(cols, column.least ?? cols);
  const over = (width: (one: Fitted) => number): number =>
    fitted.reduce((sum, one) => sum + width(one) + COLUMN_GAP, -COLUMN_GAP - room);
  for (let worth = 0; fitted.length > 1 && over(least) > 0; worth++) {
    fitted = fitted.filter(({ column }) => column.worth > worth);
  }
  for (let excess = over(({ cols }) => cols); excess > 0; excess--) {
    const [widest] = fitted.filter((one) => one.cols > least(one)).sort((a, b) => b.cols - a.cols);
    if (widest) widest.cols--;
  }
  return fitted;
}
