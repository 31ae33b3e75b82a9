import { defineCommand } from "../../shared/cli/command.ts";
import { openHost } from "../operations/host.ts";
import { allFlag, forceFlag, removeAll, selectorArgument, selectRemovable } from "./instance/removal.ts";

export default defineCommand({
  description:
    "Deletes its agent homes, isolated checkouts and scratch branches. It refuses while the container exists, " +
    "and while a checkout holds work that exists nowhere else. The project's conversations stay.",
  args: { selector: { ...selectorArgument, required: true } },
  flags: { all: allFlag, force: forceFlag },
  examples: ["jackin purge k7p9m2xq", "jackin purge agent-smith --all"],
  async run({ args, flags }) {
    const host = openHost();
    const targets = await selectRemovable(host, args.selector, flags.all);
    return removeAll(host, targets, { eject: false, purge: true, force: flags.force });
  },
});
