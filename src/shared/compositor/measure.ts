const ASCII = /^[\x20-\x7e]*$/;
let segmenter: Intl.Segmenter | undefined;

export function graphemes(text: string): string[] {
  if (ASCII.test(text)) return text.split("");
  // Loading the segmenter's tables costs milliseconds and memory, which most screens never need.
  if (/^[\x20-\x7e\xa0-\u02ff\u2010-\u2027\u2190-\u27bf]*$/.test(text)) return text.split("");
  segmenter ??= new Intl.Segmenter();
  return Array.from(segmenter.segment(text), ({ segment }) => segment);
}

/** The cells that one grapheme takes: none for a control character or a stray mark. */
export function graphemeWidth(grapheme: string): number {
  const code = grapheme.charCodeAt(0);
  if (code < 0x20 || (code >= 0x7f && code < 0xa0)) return 0;
  return grapheme.length === 1 && code < 0x7f ? 1 : Math.min(2, Bun.stringWidth(grapheme));
}

export function textWidth(text: string): number {
  return ASCII.test(text) ? text.length : graphemes(text).reduce((sum, part) => sum + graphemeWidth(part), 0);
}

function leading(parts: readonly string[], cols: number): number {
  let used = 0;
  const over = parts.findIndex((part) => {
    used += graphemeWidth(part);
    return used > cols;
  });
  return over < 0 ? parts.length : over;
}

/** At most `cols` cells of the text, with an ellipsis in place of what was cut. */
export function truncate(text: string, cols: number, cut: "end" | "start" = "end"): string {
  if (cols <= 0) return "";
  if (textWidth(text) <= cols) return text;
  const parts = graphemes(text);
  if (cut === "end") return `${parts.slice(0, leading(parts, cols - 1)).join("")}…`;
  return `…${parts.slice(parts.length - leading(parts.toReversed(), cols - 1)).join("")}`;
}

/** Lines of at most `cols` cells, broken at spaces where that is possible. */
export function wrap(text: string, cols: number): string[] {
  return Bun.stripANSI(text)
    .split("\n")
    .flatMap((line) =>
      textWidth(line) <= cols ? line : Bun.wrapAnsi(line, Math.max(2, cols), { hard: true }).split("\n"),
    );
}
