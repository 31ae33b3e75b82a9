import { clamp, type Rect } from "../../shared/compositor/geometry.ts";
import type { Grid } from "../../shared/compositor/grid.ts";
import type { Theme } from "../../shared/compositor/theme.ts";
import { drawBox, drawScrollMark } from "../../shared/compositor/widgets/box.ts";
import type { Hint } from "../../shared/compositor/widgets/hints.ts";
import { type Drawn, type Outcome, pressed, rowsMoved, type Widget } from "../../shared/compositor/widgets/widget.ts";
import type { KeyEvent, MouseEvent } from "../../shared/input/events.ts";
import { cleanLine } from "../../shared/text.ts";
import { describeChanges, type MountDiff } from "../isolation/merge/diff.ts";
import { patchLines } from "../isolation/merge/patch-text.ts";
import { changedLines } from "./columns.ts";
import { drawSpans, type Span } from "./spans.ts";

const TONES = { file: "strong", hunk: "accent", added: "good", deleted: "danger", context: "text" } as const;
const LIMIT = { bytes: 8 * 1024 * 1024, files: 1000 };

function linesOf(diff: MountDiff): Span[][] {
  const { dst, files, patch, warnings } = diff;
  const listed = files
    .slice(0, LIMIT.files)
    .map(({ path, added, deleted }): Span[] => [
      [`  ${cleanLine(path)} `, "text"],
      ...(added === null ? [["binary", "muted"] as const] : changedLines({ lines: { added, deleted: deleted ?? 0 } })),
    ]);
  const cut = patch.length > LIMIT.bytes ? ["Only the first 8 MB show here. `jackin diff` prints all."] : [];
  return [
    [[`${cleanLine(dst)}: ${files.length > 0 ? describeChanges(files) : "no changes"}`, "strong"]],
    ...[...warnings, ...cut].map((warning): Span[] => [[warning, "warning"]]),
    ...listed,
    ...patchLines(patch.subarray(0, LIMIT.bytes)).flatMap(({ text, kind }): Span[][] => {
      const line: Span[] = [[text.replaceAll("\t", "    "), TONES[kind]]];
      return text.startsWith("diff ") ? [[], line] : [line];
    }),
  ];
}

/** A line that is too wide goes on below, so that nothing escapes the reviewer. */
function folded(spans: Span[], cols: number): Span[][] {
  const [only] = spans;
  if (spans.length !== 1 || !only || Bun.stringWidth(only[0]) <= cols) return [spans];
  const pieces = Bun.wrapAnsi(only[0], Math.max(2, cols), { hard: true, wordWrap: false, trim: false }).split("\n");
  return pieces.map((piece) => [[piece, only[1]]]);
}

/** An instance's work, as a patch to page through. */
export class Review implements Widget {
  readonly #source: Span[][];
  #lines: Span[][] = [];
  #view: Rect = { x: 0, y: 0, cols: 0, rows: 1 };
  #first = 0;

  constructor(
    private readonly title: string,
    diffs: readonly MountDiff[],
    private readonly merge: () => void,
  ) {
    this.#source = diffs.flatMap(linesOf);
  }

  hints(): Hint[] {
    return [
      ["m", "merge"],
      ["↑↓", "scroll"],
      ["Space", "page"],
      ["n p", "next, previous file"],
      ["Esc", "close"],
    ];
  }

  draw(grid: Grid, rect: Rect, { page }: Theme): Drawn {
    const view = drawBox(grid, rect, page, this.title);
    if (view.cols !== this.#view.cols) this.#lines = this.#source.flatMap((spans) => folded(spans, view.cols));
    this.#view = view;
    this.#goTo(this.#first);
    for (const [row, spans] of this.#lines.slice(this.#first, this.#first + view.rows).entries()) {
      drawSpans(grid, { ...view, y: view.y + row }, page, spans);
    }
    drawScrollMark(grid, view, page, this.#first, this.#lines.length);
    return { rect };
  }

  key(event: KeyEvent): Outcome {
    if (pressed(event, "q")) return "cancel";
    if (pressed(event, "m")) {
      this.merge();
      return "done";
    }
    const [at, { rows }] = [this.#first, this.#view];
    // An empty row comes before each file, and nowhere else.
    const next = this.#lines.findIndex((spans, index) => index > at && spans.length === 0);
    const previous = this.#lines.findLastIndex((spans, index) => index < at && spans.length === 0);
    const places = { j: at + 1, k: at - 1, space: at + rows, b: at - rows, n: next < 0 ? at : next, p: previous };
    const ends = { g: 0, home: 0, G: Infinity, end: Infinity };
    const place = Object.entries({ ...places, ...ends }).find(([key]) => pressed(event, key))?.[1];
    this.#goTo(place ?? at + rowsMoved(event, rows));
    return undefined;
  }

  mouse(event: MouseEvent): Outcome {
    this.#goTo(this.#first + rowsMoved(event, 0));
    return undefined;
  }

  #goTo(line: number): void {
    this.#first = clamp(line, 0, this.#lines.length - this.#view.rows);
  }
}
