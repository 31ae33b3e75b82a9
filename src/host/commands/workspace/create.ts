import { defineCommand } from "../../../shared/cli/command.ts";
import { print } from "../../../shared/cli/output.ts";
import { redundantMounts } from "../../config/mounts.ts";
import { parseRoleSelector } from "../../config/selector.ts";
import { changeMounts, createWorkspace, writeMounts } from "../../config/workspace-edits.ts";
import { here } from "../config/common.ts";
import {
  changeList,
  mountChanges,
  nameArgument,
  noteDropped,
  reviewMounts,
  settingFlags,
  tidyPorts,
  writeSettings,
} from "./common.ts";

export default defineCommand({
  description: "--workdir mounts nothing by itself: it must be at, inside or above a mount's destination.",
  args: { name: nameArgument },
  flags: {
    ...settingFlags,
    workdir: { ...settingFlags.workdir, required: true },
    mount: { ...settingFlags.mount, required: true },
  },
  examples: [
    "jackin workspace create shop --workdir ~/shop --mount ~/shop",
    "jackin workspace create shop --workdir /shop --mount ~/shop:/shop --mount-isolation /shop=clone",
  ],
  async run({ args, flags }) {
    const { paths, place } = here();
    const name = args.name.trim();
    const mounts = changeMounts([], mountChanges(flags, place));
    const redundant = redundantMounts(mounts);
    const kept = mounts.filter((mount) => !redundant.includes(mount));
    reviewMounts(kept, paths);
    await createWorkspace(paths, name, (draft) => {
      writeSettings(draft, flags, place);
      changeList(
        draft,
        "allowed_roles",
        [],
        flags["allowed-role"].map((role) => parseRoleSelector(role, place)),
      );
      changeList(draft, "copy_ignored", [], flags["copy-ignored"]);
      changeList(draft, "host_ports", [], tidyPorts(flags["host-port"]));
      writeMounts(draft, [], kept);
    });
    noteDropped(redundant);
    print(`Created workspace ${name}.`);
  },
});
