import { contains, type Point, type Rect } from "../../shared/compositor/geometry.ts";
import type { Grid } from "../../shared/compositor/grid.ts";
import { textWidth, truncate } from "../../shared/compositor/measure.ts";
import type { Theme } from "../../shared/compositor/theme.ts";
import type { Hint } from "../../shared/compositor/widgets/hints.ts";
import { PasteBuffer } from "../../shared/compositor/widgets/paste-buffer.ts";
import { pressed, rowsMoved } from "../../shared/compositor/widgets/widget.ts";
import type { InputEvent, KeyEvent, MouseEvent } from "../../shared/input/events.ts";
import { chord, keyName } from "../../shared/input/keys.ts";
import { cleanLine, count } from "../../shared/text.ts";
import type { View } from "../terminal/screen.ts";
import { ACTIONS, hintsOf, SCROLL_KEYS } from "./actions.ts";
import { SEND_ESCAPE } from "./answer.ts";
import type { Deck } from "./deck.ts";
import { drawPreview, type Previewed } from "./preview.ts";
import { needsOperator } from "./rows.ts";
import { drawSpans, joined, type Span, spansWidth } from "./spans.ts";
import { Table } from "./table.ts";

/** From this width on, the preview is beside the list instead of under it. */
const BESIDE_FROM = 150;
const LIST_COLS = 104;
const FILTER_COLS = 30;

/** Shares `body` between a list of that many instances and the preview. */
function split(body: Rect, instances: number, answering: boolean): { list: Rect; preview: Rect } {
  if (body.cols >= BESIDE_FROM) {
    const cols = Math.min(LIST_COLS, body.cols >> 1);
    return { list: { ...body, cols }, preview: { ...body, x: body.x + cols, cols: body.cols - cols } };
  }
  const rows = 1 + Math.min(instances, answering ? 1 : Math.max(2, Math.floor((body.rows - 5) * 0.45)));
  return { list: { ...body, rows }, preview: { ...body, y: body.y + rows, rows: body.rows - rows } };
}

/** The console's screen: a summary, the list, the preview and the latest message. */
export class ConsoleView implements View {
  readonly backdrop = true;
  readonly #table = new Table();
  readonly #paste = new PasteBuffer();
  #preview: Rect | undefined;
  #pane = "";

  constructor(
    private readonly deck: Deck,
    /** The current directory, as the operator would write it. */
    private readonly here: string,
  ) {}

  hints(): Hint[] {
    const { mode } = this.deck;
    if (mode.kind === "list") return hintsOf(this.deck);
    if (mode.kind === "busy") return [[mode.label, ""]];
    const [before, leave]: [Hint, string] =
      mode.kind === "filter"
        ? [["Enter", "keep"], "clear"]
        : [[keyName(chord(SEND_ESCAPE)), "send Esc"], "stop answering"];
    return [before, ["Esc", leave]];
  }

  draw(grid: Grid, area: Rect, theme: Theme): Point | undefined {
    const { roster, mode, journal, feed, clock } = this.deck;
    const caret = this.#drawSummary(grid, { ...area, rows: 1 }, theme);
    const remark = journal.show();
    const body = { ...area, y: area.y + 1, rows: area.rows - (remark ? 2 : 1) };
    if (remark) {
      const more = remark.more > 0 ? `  l: ${remark.more} more` : "";
      drawSpans(grid, { x: 1, y: body.y + body.rows, cols: area.cols - 2 }, theme.page, [
        [truncate(cleanLine(remark.text), area.cols - 2 - more.length), remark.tone],
        [more, "muted"],
      ]);
    }
    const previewed = this.#previewed();
    feed.follow(previewed?.row.link, previewed?.session?.id);
    this.#preview = undefined;
    if (!roster.listed && roster.all.length === 0)
      return void grid.text(1, body.y + 1, "Waiting for the engine…", theme.page.muted);
    if (roster.all.length === 0) return void this.#drawWelcome(grid, body, theme);
    const { list, preview } = split(body, roster.all.length, mode.kind === "answer");
    this.#table.draw(grid, list, theme, roster, clock.wall());
    if (!previewed || preview.rows < 3) return caret;
    const pane = `${previewed.row.id} ${previewed.session?.id}`;
    const back = pane === this.#pane ? this.deck.back : 0;
    const drawn = drawPreview(grid, preview, theme, { ...previewed, picture: feed.picture, back, now: clock.wall() });
    this.#preview = preview;
    this.#pane = pane;
    this.deck.back = drawn.back;
    return mode.kind === "answer" ? drawn.cursor : caret;
  }

  input(event: InputEvent): void {
    const { deck } = this;
    const { mode } = deck;
    const key = event.kind === "key" && event.action !== "release" ? event : undefined;
    if (mode.kind === "busy") {
      if (key && pressed(key, "C-c")) deck.quit();
    } else if (event.kind === "mouse") {
      this.#mouse(event);
    } else if (key && pressed(key, ...SCROLL_KEYS)) {
      this.#act(key);
    } else if (mode.kind === "answer") {
      if (key && pressed(key, "escape")) deck.endAnswer(mode.answer);
      else mode.answer.input(event, deck.feed.picture?.keys);
    } else if (key && rowsMoved(key, 1) !== 0) {
      deck.roster.move(rowsMoved(key, this.#table.page));
    } else if (mode.kind === "filter") {
      this.#editFilter(event, key);
    } else if (key) {
      this.#act(key);
    }
  }

  /** While answering it is the pane that gets the keys, and never another in its place. */
  #previewed(): Pick<Previewed, "row" | "session" | "answering"> | undefined {
    const { roster, mode } = this.deck;
    if (mode.kind !== "answer")
      return roster.selected && { row: roster.selected, session: roster.session, answering: false };
    const row = roster.all.find(({ id }) => id === mode.answer.instance);
    return row && { row, session: row.sessions.find(({ id }) => id === mode.answer.session), answering: true };
  }

  #act(key: KeyEvent): void {
    const { deck } = this;
    const bound = ACTIONS.filter(({ keys }) => pressed(key, ...keys));
    const action = bound.find(({ unfit }) => !unfit?.(deck));
    const refusal = action ? false : bound.at(-1)?.unfit?.(deck);
    if (action) void deck.attempt(() => action.run(deck));
    if (refusal) deck.journal.flash(refusal);
  }

  #editFilter(event: InputEvent, key: KeyEvent | undefined): void {
    const { deck } = this;
    const before = deck.filter.value;
    if (event.kind === "paste") deck.filter.insert(this.#paste.take(event) ?? "");
    else if (key && pressed(key, "escape", "C-c")) deck.clearFilter();
    else if (key && pressed(key, "enter")) deck.mode = { kind: "list" };
    else if (key) deck.filter.key(key);
    if (deck.filter.value !== before) deck.roster.filter(deck.filter.value);
  }

  #mouse(event: MouseEvent): void {
    const { roster, mode } = this.deck;
    if (this.#preview && contains(this.#preview, event)) this.deck.scroll(rowsMoved(event, 0));
    else if (mode.kind === "answer") return;
    else if (event.action === "wheel") roster.move(Math.sign(rowsMoved(event, 0)));
    const row = event.action === "press" && event.button === "left" ? this.#table.rowAt(event) : undefined;
    if (row) roster.select(row.id);
  }

  #drawSummary(grid: Grid, bar: Rect, theme: Theme): Point | undefined {
    const { roster, mode, filter } = this.deck;
    const { all, shown } = roster;
    const waiting = all.filter(needsOperator).length;
    const working = all.filter(({ lead }) => lead?.state === "working").length;
    const total = count(all.length, "instance");
    const counts: Span[][] = [
      waiting > 0 ? [[`${count(waiting, "needs", "need")} you`, all[0]?.standing.tone ?? "warning"]] : [],
      working > 0 ? [[`${working} working`, "accent"]] : [],
      all.length > 0 ? [[shown.length < all.length ? `${shown.length} of ${total}` : total, "muted"]] : [],
    ];
    const fieldCols = mode.kind === "filter" || filter.value ? Math.min(FILTER_COLS, bar.cols >> 1) : 0;
    grid.fill(bar, theme.panel.text);
    const x = grid.text(bar.x, bar.y, " jackin ", theme.solid.accent) + 1;
    const room = bar.cols - x - fieldCols - 1;
    drawSpans(grid, { x, y: bar.y, cols: room }, theme.panel, joined(counts, [" · ", "muted"], room));
    if (fieldCols === 0) return undefined;
    const field = { ...bar, x: bar.cols - fieldCols, cols: fieldCols };
    grid.fill(field, theme.raised.text);
    grid.text(field.x + 1, bar.y, "/", theme.raised.accent);
    const caret = filter.draw(grid, { ...field, x: field.x + 3, cols: fieldCols - 4 }, theme.raised);
    return mode.kind === "filter" ? caret : undefined;
  }

  #drawWelcome(grid: Grid, body: Rect, { page }: Theme): void {
    const offer = "Launch an agent in ";
    const here = truncate(this.here, body.cols - textWidth(offer) - 9, "start");
    const lines: Span[][] = [
      [["No instances yet", "strong"]],
      [],
      [
        ["Enter  ", "accent"],
        [offer, "text"],
        [here, "strong"],
      ],
      [
        ["    n  ", "accent"],
        ["Choose a workspace or folder", "text"],
      ],
    ];
    const x = Math.max(0, (body.cols - Math.max(...lines.map(spansWidth))) >> 1);
    const y = body.y + Math.max(0, Math.floor((body.rows - lines.length) * 0.4));
    for (const [row, spans] of lines.entries()) drawSpans(grid, { x, y: y + row, cols: body.cols - x }, page, spans);
  }
}
