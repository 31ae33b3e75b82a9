// Writes the key and mouse tables of docs/multiplexer.md from the action table.
import { GESTURES } from "../src/capsule/ui/actions/dialogs.ts";
import { chordsOf, keyLabel } from "../src/capsule/ui/actions/keys.ts";
import { BUILT_IN_ACTIONS } from "../src/capsule/ui/actions/table.ts";
import type { Action } from "../src/capsule/ui/parts.ts";
import { keyName } from "../src/shared/input/keys.ts";
import { markdownTable } from "./lib/markdown.ts";

export const PAGE = `${import.meta.dir}/../docs/multiplexer.md`;

function keysOf(action: Action): string {
  const names = action.keysLabel ? [keyLabel(action)] : chordsOf(action).map(keyName);
  return names.map((name) => `\`${name}\``).join(" or ") + (action.prefixOnly ? ", prefix only" : "");
}

export function withTables(page: string): string {
  const groups = Map.groupBy(BUILT_IN_ACTIONS, (action) => action.group);
  const keys = [...groups.values()].flat().map((action) => [action.group, keysOf(action), action.title]);
  const tables = `${markdownTable(["For", "Key", "Action"], keys)}\n\n${markdownTable(["Mouse", "Effect"], GESTURES)}`;
  return page.replace(/(?<=<!-- bun scripts\/key-table.ts -->\n)[\s\S]*?(?=<!-- end -->)/, () => `\n${tables}\n\n`);
}

if (import.meta.main) await Bun.write(PAGE, withTables(await Bun.file(PAGE).text()));
