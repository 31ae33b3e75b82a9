import { cleanText } from "../../../shared/text.ts";

interface PatchLine {
  text: string;
  kind: "file" | "hunk" | "added" | "deleted" | "context";
}

const MARKS: Record<string, PatchLine["kind"]> = { "+": "added", "-": "deleted" };

/** A patch made safe for a terminal. Controls are shown, not dropped: a reviewer should see that a file holds them. */
export function patchLines(patch: Buffer): PatchLine[] {
  const visible = patch
    .toString()
    .replace(/^GIT binary patch\n(?:(?!diff ).*\n)*/gm, "Binary files differ\n")
    .replace(/\r$/gm, "")
    .replace(
      /[^\P{Cc}\n\t]|\p{Bidi_Control}/gu,
      (control) => `<U+${control.charCodeAt(0).toString(16).padStart(4, "0")}>`,
    );
  let inHeader = false;
  return cleanText(visible)
    .split("\n")
    .map((text): PatchLine => {
      if (text.startsWith("diff ")) inHeader = true;
      if (text.startsWith("@@")) inHeader = false;
      return { text, kind: inHeader ? "file" : text.startsWith("@@") ? "hunk" : (MARKS[text.charAt(0)] ?? "context") };
    });
}
