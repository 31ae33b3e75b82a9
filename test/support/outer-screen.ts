import { UnicodeGraphemesAddon } from "@xterm/addon-unicode-graphemes";
import { Terminal } from "@xterm/headless";
import { checkFrame } from "../../src/shared/attach/check-frame.ts";
import * as bits from "../../src/shared/compositor/cell.ts";
import type { Grid } from "../../src/shared/compositor/grid.ts";
import { safeLink } from "../../src/shared/compositor/pen.ts";

/** A model of the operator's terminal that takes frames as the attach loop passes them on. */
export class OuterScreen {
  readonly model: Terminal;
  /** Every frame so far. */
  sent = "";

  /** With `widthOf`, the terminal has its own idea of each code point's width, and knows no graphemes. */
  constructor(cols: number, rows: number, widthOf?: (code: number) => 0 | 1 | 2) {
    this.model = new Terminal({ cols, rows, allowProposedApi: true, logLevel: "off" });
    if (widthOf) {
      const charProperties = (code: number) => (widthOf(code) << 1) | Number(widthOf(code) === 0);
      this.model.unicode.register({ version: "own", wcwidth: widthOf, charProperties });
      this.model.unicode.activeVersion = "own";
    } else {
      this.model.loadAddon(new UnicodeGraphemesAddon());
    }
    this.write("\x1b[?1049h\x1b[?7l");
  }

  write(text: string): void {
    this.model._core._inputHandler.parse(Buffer.from(text));
  }

  show(frame: Uint8Array | undefined): string {
    const text = Buffer.from(frame ?? []).toString();
    if (checkFrame(Buffer.from(text)) !== text) throw new Error(`The client would refuse ${JSON.stringify(text)}`);
    this.sent += text;
    this.write(text);
    return text;
  }

  cell(x: number, y: number) {
    return this.model.buffer.active.getLine(y).getCell(x);
  }

  lines(): string[] {
    return Array.from({ length: this.model.rows }, (_, y) =>
      this.model.buffer.active.getLine(y).translateToString(false, 0, this.model.cols).trimEnd(),
    );
  }

  get cursor(): { x: number; y: number } | undefined {
    const { cursorX, cursorY } = this.model.buffer.active;
    return this.model._core.coreService.isCursorHidden ? undefined : { x: cursorX, y: cursorY };
  }

  linkAt(x: number, y: number): string | undefined {
    const cell = this.cell(x, y);
    const id = cell.hasExtendedAttrs() ? cell.extended.urlId : 0;
    return id ? this.model._core._oscLinkService.getLinkData(id)?.uri : undefined;
  }

  /** The first cell that does not look as it does in the grid. */
  difference(grid: Grid): object | undefined {
    for (let y = 0; y < grid.rows; y++) {
      for (let x = 0; x < grid.cols; x++) {
        const cell = this.cell(x, y);
        const at = (y * grid.cols + x) * bits.WORDS;
        const shown = look(cell.getChars() || " ".repeat(cell.getWidth()), cell.fg, cell.bg, this.linkAt(x, y));
        const wanted = look(
          grid.textAt(x, y),
          grid.cells[at + 1],
          grid.cells[at + 2],
          safeLink(grid.linkAt(x, y) ?? ""),
        );
        if (shown !== wanted) return { x, y, shown, wanted };
      }
    }
    return undefined;
  }
}

// xterm leaves the bits of an earlier 24-bit colour above a palette colour's index.
const tidy = (word: number) => ((word & bits.COLOUR_MODE) === bits.RGB ? word : word & ~0xffff00);

function look(text: string, foreground: number, background: number, link: string | undefined): string {
  const [fg, bg] = [tidy(foreground), tidy(background) & ~bits.EXTENDED];
  if (text === "") return "";
  if (text === " " && !bits.showsOnBlank(fg, bg)) return `blank ${bg & bits.COLOUR} ${link}`;
  return `${text} ${fg >>> 0} ${bg} ${link}`;
}
