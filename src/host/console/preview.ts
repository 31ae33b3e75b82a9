import type { Style } from "../../shared/compositor/cell.ts";
import type { Rect } from "../../shared/compositor/geometry.ts";
import type { Grid } from "../../shared/compositor/grid.ts";
import { wrap } from "../../shared/compositor/measure.ts";
import type { Theme } from "../../shared/compositor/theme.ts";
import { drawBox } from "../../shared/compositor/widgets/box.ts";
import type { Picture } from "../../shared/protocol/messages/preview.ts";
import type { SessionStatus } from "../../shared/protocol/messages/status.ts";
import { cleanText } from "../../shared/text.ts";
import { quotaSummary } from "../../shared/usage/describe.ts";
import { describeEnding, preventEnding } from "../instances/ending.ts";
import { endingIn } from "../instances/state.ts";
import { isRecoverable } from "../operations/launch/recovery.ts";
import { changedLines, ci, usage } from "./columns.ts";
import { drawPicture } from "./picture.ts";
import { type Row, sessionStanding } from "./rows.ts";
import { drawSpans, joined, type Span, spansWidth } from "./spans.ts";

export interface Previewed {
  row: Row;
  session: SessionStatus | undefined;
  picture: Picture | undefined;
  /** The operator's keys go to this pane. */
  answering: boolean;
  /** How many rows it is scrolled up. */
  back: number;
  now: number;
}

const DOT: Span = [" · ", "muted"];

/** Why there is no pane to show. */
function explanation(row: Row): string {
  const { instance, state } = row;
  if (state.kind === "unavailable") return `${state.error.message}\n${state.error.fix ?? ""}`;
  if (instance.phase === "starting") return "Starting…";
  if (state.kind === "running") return row.link && !row.lead ? "No session is running yet." : "";
  const ending = endingIn(state);
  const what =
    instance.phase === "preserved" ? "ended, and its unsaved work was kept" : ending && describeEnding(ending);
  const cause = what ? `This instance ${what}.` : `Its container is ${state.kind}.`;
  const recover = isRecoverable(row) && "Press r to bring it back with its conversation.";
  return [cause, ending && preventEnding(ending), recover].filter(Boolean).join("\n");
}

function heading({ row, session, answering }: Previewed): Span[] {
  const panes = row.sessions.map((pane): Span[] => {
    const { mark, tone } = sessionStanding(pane);
    return [
      [`${mark} `, tone],
      [pane.label, pane === session ? "strong" : "muted"],
    ];
  });
  // The pane in view comes first if not all are likely to fit.
  const shown = panes.length > 3 && session ? panes.slice(row.sessions.indexOf(session)) : panes;
  const name: Span[] = [
    [answering ? "Answering " : "", "accent"],
    [row.workspace, "strong"],
    [` ${row.id}`, "muted"],
  ];
  return joined([name, ...(session ? shown : [])], ["  ", "text"]);
}

/** All of the row, of which a narrow list shows only some. */
function footing({ row, session, now }: Previewed, room: number): Span[] {
  const account = row.usage?.accounts.find(({ agent }) => agent === session?.agent);
  const quota = account && quotaSummary(account, now);
  const left: Span[] = quota ? [[`${quota.short} left`, quota.tone ?? "muted"]] : [];
  const { branch, pullRequest } = row.git ?? {};
  const request: Span[] = pullRequest ? [[`#${pullRequest.number}`, "accent"]] : [];
  const title: Span[] = pullRequest ? [[pullRequest.title, "muted"]] : [];
  const checked = joined([request, ci(row)], [" ", "text"]);
  return joined([branch ? [[branch, "text"]] : [], checked, changedLines(row), usage(row), left, title], DOT, room);
}

/** The selected pane in a box, under what its agent asks. */
export function drawPreview(
  grid: Grid,
  rect: Rect,
  { page, panel }: Theme,
  previewed: Previewed,
): ReturnType<typeof drawPicture> {
  const { row, session, picture, answering, back } = previewed;
  const inside = drawBox(grid, rect, page, "", answering ? "accent" : "text");
  const label = (y: number, spans: Span[]): void => {
    if (spansWidth(spans) === 0) return;
    grid.text(rect.x + 1, y, " ");
    grid.text(drawSpans(grid, { ...inside, y }, page, spans), y, " ");
  };
  label(rect.y, heading(previewed));
  label(rect.y + rect.rows - 1, footing(previewed, inside.cols));
  const write = (y: number, lines: string[], style: Style): void => {
    grid.fill({ x: rect.x + 1, y, cols: rect.cols - 2, rows: lines.length }, style);
    for (const [index, line] of lines.entries()) grid.text(inside.x, y + index, line, style, inside.cols);
  };
  const message = session?.message && inside.rows > 4 ? wrap(session.message, inside.cols) : [];
  const asked = message.slice(0, Math.min(3, inside.rows >> 2));
  if (asked.length < message.length) asked.push(`${asked.pop()?.slice(0, -1)}…`);
  if (session) write(inside.y, asked, panel[sessionStanding(session).tone]);
  const body = { ...inside, y: inside.y + asked.length, rows: inside.rows - asked.length };
  if (picture) return drawPicture(grid, body, picture, back);
  write(body.y, wrap(cleanText(explanation(row)), body.cols).slice(0, body.rows), page.muted);
  return { cursor: undefined, back: 0 };
}
