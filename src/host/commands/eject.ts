import { defineCommand } from "../../shared/cli/command.ts";
import { usageError } from "../../shared/errors.ts";
import { openHost } from "../operations/host.ts";
import { allFlag, forceFlag, removeAll, selectorArgument, selectRemovable } from "./instance/removal.ts";

export default defineCommand({
  description:
    "Removes the container, its sidecar, network and volumes. Isolated checkouts, agent homes and conversations " +
    "stay, so `jackin hardline` or `jackin load` brings the instance back.",
  args: { selector: { ...selectorArgument, required: true } },
  flags: { all: allFlag, purge: { help: "Then delete its state, as `jackin purge` does" }, force: forceFlag },
  examples: ["jackin eject k7p9m2xq", "jackin eject agent-smith --all", "jackin eject k7p9m2xq --purge"],
  async run({ args, flags: { all, purge, force } }) {
    if (force && !purge) throw usageError("--force goes with --purge.", "An eject alone deletes no work.");
    const host = openHost();
    const targets = await selectRemovable(host, args.selector, all, ({ state }) => purge || state.kind !== "missing");
    return removeAll(host, targets, { eject: true, purge, force });
  },
});
