import { defineCommand } from "../../shared/cli/command.ts";
import { print, warn } from "../../shared/cli/output.ts";
import { openHost } from "../operations/host.ts";
import { withContainers } from "../operations/remove.ts";
import { openInstances, sweepOrphans } from "../operations/repair.ts";
import { removeAll } from "./instance/removal.ts";

export default defineCommand({
  description: "Their state stays, as after `jackin eject`.",
  examples: ["jackin exile"],
  async run() {
    const host = openHost();
    await openInstances(host, warn);
    await sweepOrphans(host);
    const targets = await withContainers(host);
    if (targets.length === 0) print("No instance has a container.");
    return removeAll(host, targets, { eject: true, purge: false });
  },
});
