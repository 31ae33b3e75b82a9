import { BOLD } from "../../../shared/compositor/cell.ts";
import type { Grid } from "../../../shared/compositor/grid.ts";
import { textWidth, truncate } from "../../../shared/compositor/measure.ts";
import type { Surface, Theme, Tone } from "../../../shared/compositor/theme.ts";
import type { Spots } from "./spots.ts";

/** A glyph or a word after a tab's label. */
export interface Mark {
  readonly text: string;
  readonly tone: Tone;
}

export interface TabCell {
  readonly id: string;
  readonly label: string;
  /** Shown before the label. */
  readonly number: string | undefined;
  /** Shown after the marks, if there is room for every tab's. */
  readonly codename: string | undefined;
  readonly marks: readonly Mark[];
  click(double: boolean): void;
}

export interface TopRow {
  readonly tabs: readonly TabCell[];
  readonly active: number;
  /** The focused pane's title. */
  readonly title: string;
  /** The key that opens the menu. */
  readonly menuKey: string | undefined;
  /** The name of the mode that keys are in, shown in the menu's place. */
  readonly mode: string | undefined;
  openMenu(): void;
  newTab(): void;
}

type Piece = readonly [text: string, tone: keyof Surface];

const BRAND = " jackin❯ ";
/** Below this width the brand and the menu's key give way to the tabs. */
const ROOMY = 60;
const ARROW_COLS = 2;
const MOST_LABEL_COLS = 24;

const widthOf = (pieces: readonly Piece[]): number => pieces.reduce((sum, [text]) => sum + textWidth(text) + 1, 1);
const total = (widths: readonly number[]): number => widths.reduce((sum, width) => sum + width, 0);

function piecesOf(tab: TabCell, active: boolean, codenames: boolean, room: number): Piece[] {
  const before: Piece[] = tab.number === undefined ? [] : [[tab.number, "muted"]];
  const after = tab.marks.map(({ text, tone }): Piece => [text, tone]);
  if (codenames && tab.codename) after.push([tab.codename, "muted"]);
  const label = truncate(tab.label, Math.min(MOST_LABEL_COLS, room - widthOf([...before, ...after]) - 1));
  return [...before, [label, active ? "strong" : "text"], ...after];
}

/** The run of tabs that fits and holds the active one. It moves a page at a time, so that tabs stay under the pointer. */
function visibleTabs(widths: readonly number[], active: number, room: number): [first: number, end: number] {
  for (let first = 0, end = 1; ; first = end++) {
    while (end < widths.length && total(widths.slice(first, end + 1)) <= room) end++;
    if (active < end) return [first, end];
  }
}

export function drawTopRow(grid: Grid, theme: Theme, spots: Spots, row: TopRow): void {
  let x = 0;
  const button = (id: string, pieces: readonly Piece[], click: (double: boolean) => void, chosen = false): void => {
    const rect = { x, y: 0, cols: widthOf(pieces), rows: 1 };
    const hovered = spots.add({ id, rect, click });
    const surface = chosen ? theme.chosen : hovered ? theme.raised : theme.panel;
    grid.fill(rect, surface.text);
    for (const [text, tone] of pieces) x = grid.text(x + 1, 0, text, surface[tone]);
    x++;
  };
  const roomy = grid.cols >= ROOMY;
  grid.fill({ x: 0, y: 0, cols: grid.cols, rows: 1 }, theme.panel.text);

  const menu: Piece[] = [["Menu", "text"]];
  if (roomy && row.menuKey) menu.push([row.menuKey, "muted"]);
  const end = Math.max(0, grid.cols - Math.max(widthOf(menu), textWidth(row.mode ?? "") + 2));
  x = end;
  if (row.mode === undefined) button("menu", menu, row.openMenu);
  else grid.text(grid.cols - textWidth(row.mode) - 2, 0, ` ${row.mode} `, theme.solid.warning);

  x = roomy ? grid.text(0, 0, BRAND, { ...theme.panel.accent, fg: theme.panel.accent.fg | BOLD }) : 0;
  const room = end - x;
  const layOut = (codenames: boolean): Piece[][] =>
    row.tabs.map((tab, index) => piecesOf(tab, index === row.active, codenames, room - 2 * ARROW_COLS));
  const full = layOut(true);
  const cells = total(full.map(widthOf)) + 3 <= room ? full : layOut(false);
  const widths = cells.map(widthOf);
  const [first, last] =
    total(widths) <= room ? [0, cells.length] : visibleTabs(widths, row.active, room - 2 * ARROW_COLS);

  const arrow = (text: string, hidden: readonly TabCell[], nearest: TabCell | undefined): void => {
    if (!nearest) return;
    const urgent = hidden.flatMap((tab) => tab.marks).find(({ tone }) => tone === "danger" || tone === "warning");
    const rect = { x, y: 0, cols: ARROW_COLS, rows: 1 };
    const hovered = spots.add({ id: text, rect, click: () => nearest.click(false) });
    x = grid.text(x, 0, text, (hovered ? theme.raised : theme.panel)[urgent?.tone ?? "muted"]);
  };
  arrow("‹ ", row.tabs.slice(0, first), row.tabs[first - 1]);
  for (let index = first; index < last; index++) {
    const tab = row.tabs[index] as TabCell;
    button(`tab ${tab.id}`, cells[index] as Piece[], tab.click, index === row.active);
  }
  arrow(" ›", row.tabs.slice(last), row.tabs[last]);
  if (end - x >= 3) button("new tab", [["+", "muted"]], row.newTab);
  if (end - x < 16) return;
  const title = truncate(row.title, end - x - 4);
  grid.text(end - 2 - textWidth(title), 0, title, theme.panel.muted);
}
