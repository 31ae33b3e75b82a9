const ALLOWED = [
  // Style.
  String.raw`\[[\d;:]{0,128}m`,
  // Cursor moves, erasing within the screen, inserting and deleting lines, and the scroll region.
  String.raw`\[\d{0,5}(?:;\d{0,5})?[ABCDGHKLMXr]`,
  String.raw`\[[012]?J`,
  // Cursor visibility and shape, and synchronized output.
  String.raw`\[\?(?:25|2026)[hl]`,
  String.raw`\[[0-6] q`,
  // A web or mail link, and the terminator that ends it.
  String.raw`\]8;(?:id=\w{1,32})?;(?:(?i:https?://|mailto:)[!-~]{1,4096})?\x1b\\`,
  String.raw`\\`,
];
const FORBIDDEN = new RegExp(
  String.raw`[\x00-\x09\x0b\x0c\x0e-\x1a\x1c-\x1f\x7f-\x9f]|\x1b(?!${ALLOWED.join("|")})`,
  "g",
);

/**
 * What may be shown of a frame from a capsule, which may be hostile: text, and whole sequences that only draw.
 * Any other loses its ESC and shows as text, so nothing can query the terminal, set its modes or span two frames.
 */
export function checkFrame(frame: Buffer): string {
  return frame.toString().replace(FORBIDDEN, "");
}
