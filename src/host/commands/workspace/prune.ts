import { defineCommand } from "../../../shared/cli/command.ts";
import { print, warn } from "../../../shared/cli/output.ts";
import { editWorkspace } from "../../config/edit.ts";
import { loadWorkspace } from "../../config/load.ts";
import { redundantMounts } from "../../config/mounts.ts";
import { writeMounts } from "../../config/workspace-edits.ts";
import { openConfig } from "../config/common.ts";
import { assertSameMounts, confirmDrop, nameArgument, noteDropped, yesFlag } from "./common.ts";

export default defineCommand({
  args: { name: nameArgument },
  flags: { yes: yesFlag },
  examples: ["jackin workspace prune shop"],
  async run({ args, flags }) {
    const { paths, config } = await openConfig();
    const seen = await loadWorkspace(paths, config, args.name, warn);
    const redundant = redundantMounts(seen.mounts);
    if (redundant.length === 0) return print(`Workspace ${seen.name} has no redundant mounts.`);
    await confirmDrop(redundant, flags.yes);
    await editWorkspace(paths, seen.name, (draft, current) => {
      assertSameMounts(seen, current);
      writeMounts(
        draft,
        seen.mounts,
        seen.mounts.filter((mount) => !redundant.includes(mount)),
      );
    });
    noteDropped(redundant);
    print(`Pruned workspace ${seen.name}.`);
  },
});
