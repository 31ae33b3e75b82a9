// biome-ignore lint/style/noRestrictedImports: this uses only its public API, and is loaded only to sign in.
import { Terminal } from "@xterm/headless";

/** Cancels a sequence that was cut short. */
const CANCEL = "\x18";

/**
 * Stands between a program that prints a token and the operator's terminal. It reads the token off a model of the
 * screen, since the bytes may be split, wrapped or drawn over others, and lets nothing through once one begins.
 */
export class TokenScreen {
  token: string | undefined;
  readonly #model: Terminal;
  #closed = false;

  constructor(
    private readonly prefix: string,
    size: { cols: number; rows: number },
  ) {
    this.#model = new Terminal({ ...size, allowProposedApi: true, logLevel: "off" });
  }

  resize(cols: number, rows: number): void {
    this.#model.resize(cols, rows);
  }

  /** Resolves to what may be shown of `chunk`. Await each call before the next. */
  async pass(chunk: string): Promise<string> {
    await new Promise<void>((resolve) => this.#model.write(chunk, resolve));
    const found = this.#find();
    if (found && found.length >= (this.token?.length ?? 0)) this.token = found;
    if (this.#closed) return "";
    this.#closed = found !== undefined || Bun.stripANSI(chunk).includes(this.prefix);
    return this.#closed ? CANCEL : chunk;
  }

  #find(): string | undefined {
    const { active } = this.#model.buffer;
    const rows = Array.from(
      { length: active.length },
      (_, row) => active.getLine(row)?.translateToString(true).trimEnd() ?? "",
    );
    const first = rows.findLastIndex((row) => row.includes(this.prefix));
    if (first < 0) return undefined;
    const line = rows[first] ?? "";
    let token = /^[\w-]+/.exec(line.slice(line.indexOf(this.prefix)))?.[0] ?? "";
    if (!line.endsWith(token)) return token;
    // It goes on below for as long as rows are full, but for a margin, and hold nothing else.
    for (
      let row = first + 1;
      (rows[row - 1]?.length ?? 0) >= this.#model.cols - 8 && /^ *[\w-]+$/.test(rows[row] ?? "");
      row++
    )
      token += rows[row]?.trim();
    return token;
  }
}
