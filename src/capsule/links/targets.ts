import type { Pane } from "../panes/pane.ts";
import type { Exports } from "../transfers/exports.ts";
import type { Parts } from "../ui/parts.ts";
import type { Position } from "../ui/text/lines.ts";
import { linkAt, readingsAt, readingsOn, type Token, tokenAt } from "../ui/text/tokens.ts";

/** Something on screen that the host can open or take a copy of. */
export interface Target {
  readonly kind: "link" | "file";
  readonly text: string;
  readonly pane: Pane;
  readonly start: Position;
  /** It is an OSC 8 link, whose text may say anything. */
  readonly hidden: boolean;
}

const ANY_URL = /^([a-z][a-z\d+.-]+:\/\/|(javascript|data|file|tel):.)/i;
/** Words without a dot or a slash are left unlabelled, though a click finds `Makefile` too. */
const CANDIDATE = new Set("./:");

/** A URL of any scheme, so that one which may not be opened is refused aloud. */
export function urlAt(pane: Pane, position: Position): string | undefined {
  const link = linkAt(pane, position);
  if (link) return link.target;
  const text = tokenAt(pane, position)?.text ?? "";
  return ANY_URL.test(text) ? text : undefined;
}

/** Tells which tokens name a file, and asks the disk once for each text. */
function fileTest(exports: Exports, pane: Pane): (token: Token) => boolean {
  const known = new Map<string, boolean>();
  return ({ text }) => known.getOrInsertComputed(text, () => !ANY_URL.test(text) && exports.isFile(text, pane));
}

export function fileAt(exports: Exports, pane: Pane, position: Position): Token | undefined {
  return readingsAt(pane, position).find(fileTest(exports, pane));
}

/** Looks under the focused pane's cursor, then just before it, where typing leaves the cursor. */
export function atCursor<T>(ui: Parts, find: (pane: Pane, position: Position) => T | undefined): T | undefined {
  const pane = ui.desk.focused;
  if (!pane) return undefined;
  const { line, column } = ui.viewport(pane).cursor;
  return find(pane, { line, column }) ?? find(pane, { line, column: Math.max(0, column - 1) });
}

function targetsIn(exports: Exports, pane: Pane, top: number): Target[] {
  const targets: Target[] = [];
  const isFile = fileTest(exports, pane);
  let next: Position = { line: top, column: 0 };
  for (let line = top; line < top + pane.rows; line++) {
    const cells = pane.line(line)?.cells ?? [];
    let readingsIn: ((column: number) => Token[]) | undefined;
    for (let column = 0; column < cells.length; column++) {
      const hidden = pane.linkAt(line, column);
      if (hidden && hidden !== (column > 0 ? pane.linkAt(line, column - 1) : pane.linkAt(line - 1, pane.cols - 1))) {
        targets.push({ kind: "link", text: hidden, pane, start: { line, column }, hidden: true });
      }
      const passed = line < next.line || (line === next.line && column < next.column);
      if (hidden || passed || !CANDIDATE.has(cells[column] as string)) continue;
      readingsIn ??= readingsOn(pane, line);
      const readings = readingsIn(column);
      const [token] = readings;
      const found = token?.kind === "url" ? token : readings.find(isFile);
      // A quoted stretch that is no file may still hold one.
      const done = found ?? (token?.kind === "word" ? token : undefined);
      if (done) next = { line: done.range.end.line, column: done.range.end.column + 1 };
      if (!found) continue;
      const start = found.range.start.line < top ? { line, column } : found.range.start;
      targets.push({ kind: found.kind === "url" ? "link" : "file", text: found.text, pane, start, hidden: false });
    }
  }
  return targets;
}

/** All that is in view: the focused pane's first, and from the bottom up, since the newest is most often wanted. */
export function visibleTargets(ui: Parts, exports: Exports): Target[] {
  const { focused, view } = ui.desk;
  return [...view.panes.keys()]
    .sort((a, b) => Number(b === focused) - Number(a === focused))
    .flatMap((pane) => targetsIn(exports, pane, ui.viewport(pane).top).reverse());
}
