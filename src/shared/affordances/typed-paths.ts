import { fileURLToPath } from "node:url";

/** One shell word, without its quotes and backslashes. */
function unquote(word: string): string {
  return word.replace(
    /'([^']*)'|"((?:\\.|[^"\\])*)"|\\(.)/gu,
    (_, single?: string, double?: string, escaped?: string) =>
      single ?? double?.replace(/\\(["\\$`])/g, "$1") ?? escaped ?? "",
  );
}

function fromUrl(text: string): string[] {
  if (!/^file:\/\//i.test(text)) return [text];
  try {
    return [fileURLToPath(text)];
  } catch {
    return [];
  }
}

/** The paths that a line may mean, as people type one and terminals drop one: bare, quoted, escaped or as a URL. */
export function pathsIn(text: string): string[] {
  const line = text.trim();
  if (line === "" || /[\x00-\x1f]/.test(line)) return [];
  return [...new Set([line, unquote(line)].flatMap(fromUrl))];
}
