import { defineCommand, formatFlag } from "../../shared/cli/command.ts";
import { print, printJson, warn } from "../../shared/cli/output.ts";
import { usageError } from "../../shared/errors.ts";
import { describeMerge } from "../isolation/merge/merge.ts";
import { openHost } from "../operations/host.ts";
import { selectOne } from "../operations/select.ts";
import { mergeInstance } from "../operations/work.ts";
import { selectorArgument } from "./instance/removal.ts";

export default defineCommand({
  description:
    "Brings each isolated checkout, with its uncommitted and untracked files, into the current branch of its " +
    "repository here. On a conflict, or if you have edited the same files, it changes nothing. No hook runs.",
  args: { selector: { ...selectorArgument, required: true } },
  flags: {
    squash: { help: "Make one commit of all the work" },
    branch: { value: "NAME", help: "Only make this new branch; leave the current one and your files alone" },
    message: { value: "TEXT", short: "m", help: "The message of the commit that jackin makes" },
    format: formatFlag,
  },
  examples: [
    "jackin merge k7p9m2xq",
    "jackin merge k7p9m2xq --squash -m 'Add search'",
    "jackin merge k7p9m2xq --branch search",
  ],
  async run({ args, flags: { squash, branch, message, format } }) {
    if (message?.trim() === "") throw usageError("--message is empty.", "Give it text, or leave it out.");
    const host = openHost();
    const instance = await selectOne(host, args.selector);
    const mounts = await mergeInstance(host, instance, { squash, branch, message });
    if (format === "json") printJson({ instance_id: instance.id, mounts });
    else for (const mount of mounts) print(describeMerge(mount));
    for (const warning of mounts.flatMap(({ warnings }) => warnings)) warn(warning);
  },
});
