import { defineCommand } from "../../../shared/cli/command.ts";
import { print } from "../../../shared/cli/output.ts";
import { removeWorkspace } from "../../config/workspace-edits.ts";
import { resolvePaths } from "../../system/paths.ts";
import { nameArgument } from "./common.ts";

export default defineCommand({
  args: { name: nameArgument },
  examples: ["jackin workspace remove shop"],
  async run({ args }) {
    print(`Removed workspace ${await removeWorkspace(resolvePaths(), args.name)}.`);
  },
});
