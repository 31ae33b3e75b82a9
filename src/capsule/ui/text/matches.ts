import { join, type Lines, type Range } from "./lines.ts";

/** Plain text to find in a pane. Case matters only if it has a capital letter. */
export class Query {
  readonly #exact: RegExp;
  readonly #loose: RegExp;

  constructor(private readonly text: string) {
    const flags = text === text.toLowerCase() ? "i" : "";
    this.#exact = new RegExp(RegExp.escape(text), `g${flags}`);
    // A row's cheap text has lost the blanks at its end, so the first test does not count on any.
    this.#loose = new RegExp(text.split(" ").filter(Boolean).map(RegExp.escape).join(" *"), flags);
  }

  /** The matches that start in one row, left to right. They may run on into the rows that it wraps to. */
  matchesIn(pane: Lines, line: number): Range[] {
    const most = line + Math.ceil((2 * this.text.length) / pane.cols);
    let last = line;
    let cheap = pane.lineText(line);
    while (last < most && pane.isWrapped(last + 1)) cheap += pane.lineText(++last);
    if (this.text === "" || !this.#loose.test(cheap)) return [];
    const joined = join(pane, line, last);
    return Array.from(joined.text.matchAll(this.#exact), ({ index, 0: found }) =>
      joined.range(index, index + found.length),
    ).filter(({ start }) => start.line === line);
  }
}
