import { parseDocument } from "@decimalturn/toml-patch";

type KeyPath = readonly (string | number)[];

/** The parts of the library's syntax tree that we read; it exports no type for them. */
interface Node {
  type: string;
  loc: { start: { line: number }; end: { line: number; column: number } };
  key?: { value?: string[]; item?: { value: string[] } };
  value?: Node;
  item?: Node;
  items?: Node[];
}

/** Where each key of a document is written, by its path as JSON. A table that is only implied has its first key's. */
export function locateKeys(text: string): Map<string, Node["loc"]> {
  const found = new Map<string, Node["loc"]>();
  const lengths = new Map<string, number>();
  const record = (path: KeyPath, node: Node): void => {
    for (let depth = 1; depth <= path.length; depth++) {
      const key = JSON.stringify(path.slice(0, depth));
      if (!found.has(key)) found.set(key, node.loc);
    }
  };
  const visit = (node: Node, parent: KeyPath): void => {
    if (node.type === "Comment") return;
    const path = [...parent, ...(node.key?.value ?? node.key?.item?.value ?? [])];
    if (node.type === "TableArray") {
      const index = lengths.get(JSON.stringify(path)) ?? 0;
      lengths.set(JSON.stringify(path), index + 1);
      path.push(index);
    }
    record(path, node);
    if (node.type === "KeyValue" && node.value) visit(node.value, path);
    const children = node.items?.filter(({ type }) => type !== "Comment") ?? [];
    for (const [index, child] of children.entries()) {
      visit(child.item ?? child, node.type === "InlineArray" ? [...path, index] : path);
    }
  };
  for (const block of parseDocument(text).cst) visit(block as unknown as Node, []);
  return found;
}

/** Finds the line of a key or, if it is missing, of the nearest table around it. */
export function lineFinder(text: string): (path: KeyPath) => number {
  const keys = locateKeys(text);
  const lineOf = (path: KeyPath): number =>
    path.length === 0 ? 1 : (keys.get(JSON.stringify(path))?.start.line ?? lineOf(path.slice(0, -1)));
  return lineOf;
}

export function syntaxErrorLine(text: string): number | undefined {
  try {
    void parseDocument(text).toJsObject;
    return undefined;
  } catch (error) {
    return error instanceof Error && "line" in error && typeof error.line === "number" ? error.line : undefined;
  }
}
