import { basename, dirname, join } from "node:path";
import { defineCommand } from "../../../shared/cli/command.ts";
import { print } from "../../../shared/cli/output.ts";
import { usageError } from "../../../shared/errors.ts";
import { shellQuote } from "../../../shared/text.ts";
import { parseSource } from "../../config/mounts.ts";
import { isFolderSelector, parseRoleSelector } from "../../config/selector.ts";
import { writeScaffold } from "../../roles/scaffold.ts";
import { repositoryName } from "../../roles/source.ts";
import { here } from "../config/common.ts";

export default defineCommand({
  description: "Writes DIR/[namespace/]jackin-<name>, ready to launch. It does not run `git init`.",
  args: {
    role: { help: "name or namespace/name", required: true },
    dir: { help: "Where to put it (default: $JACKIN_PROJECTS_DIR, else ~/Projects)" },
  },
  examples: ["jackin role create reviewer .", "jackin role create acme/reviewer"],
  async run({ args }) {
    const { place } = here();
    const selector = parseRoleSelector(args.role, place);
    if (isFolderSelector(selector)) {
      throw usageError(
        `ROLE is a name, and "${args.role}" is a path.`,
        "Give the folder second: jackin role create NAME DIR",
      );
    }
    const parent = parseSource(args.dir || process.env.JACKIN_PROJECTS_DIR || "~/Projects", place);
    const folder = join(parent, dirname(selector), repositoryName(basename(selector)));
    writeScaffold(folder, selector);
    print(`Created ${folder}.\nTry it on the current folder: jackin load ${shellQuote(folder)} .`);
  },
});
