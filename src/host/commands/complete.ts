import { type Command, defineCommand, type Entry } from "../../shared/cli/command.ts";
import { print } from "../../shared/cli/output.ts";
import { cleanLine } from "../../shared/text.ts";
import { candidates } from "../completion/candidates.ts";

/** Takes the tree that holds it, which it therefore cannot import. */
export function completeCommand(root: Entry): Command {
  return defineCommand({
    rest: "WORD...",
    examples: ['jackin complete -- hardline ""'],
    async run({ rest }) {
      const found = await candidates(root, rest, async (kind) =>
        (await import("../completion/sources.ts")).listKind(kind),
      );
      for (const { word, hint } of found) print(cleanLine(word) + (hint ? `\t${cleanLine(hint, 100)}` : ""));
    },
  });
}
