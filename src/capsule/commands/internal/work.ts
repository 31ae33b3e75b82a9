import { join } from "node:path";
import { defineCommand } from "../../../shared/cli/command.ts";
import { print, writeAll } from "../../../shared/cli/output.ts";
import { JackinError } from "../../../shared/errors.ts";
import { readStored } from "../../../shared/files.ts";
import { NO_GIT_STATUS, PLAN_FILE, PLAN_FOLDER, PLAN_FORMAT } from "../../../shared/work/report.ts";
import { inspectCheckout } from "../../work/inspect.ts";

export default defineCommand({
  description:
    "Prints one line of JSON, then the bundles that it lists. The host reads this; it runs no Git on a checkout.",
  args: { mount: { help: "An isolated mount's path", required: true } },
  flags: { bundle: { choices: ["thin", "whole"], help: "Add the work as Git bundles" } },
  examples: ["jackin-capsule work /srv/shop"],
  async run({ args, flags }) {
    if (!Bun.which("git")) throw new JackinError("no-git", "This image has no Git.", { exit: NO_GIT_STATUS });
    const plan = readStored(join(PLAN_FOLDER, PLAN_FILE), PLAN_FORMAT);
    const checkout = plan?.checkouts.find(({ dst }) => dst === args.mount);
    if (!plan || !checkout) throw new JackinError("not-isolated", `${args.mount} is not an isolated mount.`);
    const { report, bundles } = await inspectCheckout(checkout, plan.shared, flags.bundle);
    print(JSON.stringify(report));
    for (const bundle of bundles) writeAll(1, bundle);
  },
});
