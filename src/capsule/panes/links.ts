const MAX_LINKS = 8192;
const SAFE_LINK = /^(?:https?:\/\/|mailto:)[\x21-\x7e]{1,2040}$/i;

/** The OSC 8 targets of one pane. An ID is never given out twice, so no cell is ever repointed. */
export class LinkTable {
  /** While false, no link is kept. */
  enabled = true;
  readonly #targets = new Map<number, string>();
  readonly #ids = new Map<string, number>();
  #lastId = 0;

  /** The ID for cells to carry, or 0 for a target that is not safe to pass on. The oldest makes way at the limit. */
  add(uri: string): number {
    if (!this.enabled) return 0;
    const target = uri.toWellFormed().replace(/[ \u00a0-\u{10ffff}]+/gu, encodeURI);
    if (!SAFE_LINK.test(target)) return 0;
    const known = this.#ids.get(target);
    if (known !== undefined) return known;
    const oldest = ++this.#lastId - MAX_LINKS;
    this.#ids.delete(this.#targets.get(oldest) ?? "");
    this.#targets.delete(oldest);
    // Copied, so that it does not keep alive the whole sequence that it was cut from.
    const copy = Buffer.from(target).toString();
    this.#ids.set(copy, this.#lastId);
    this.#targets.set(this.#lastId, copy);
    return this.#lastId;
  }

  get(id: number): string | undefined {
    return this.#targets.get(id);
  }

  clear(): void {
    this.#targets.clear();
    this.#ids.clear();
  }
}
