import { defineCommand, formatFlag } from "../../../shared/cli/command.ts";
import { printError, printJson, warn } from "../../../shared/cli/output.ts";
import { EXIT } from "../../../shared/errors.ts";
import { loadWorkspaces } from "../../config/load.ts";
import { openConfig, printTable } from "../config/common.ts";
import { summaryJson } from "./common.ts";

export default defineCommand({
  description: "A file that does not load is reported after the others, and the exit status is then 1.",
  flags: { format: formatFlag },
  examples: ["jackin workspace list", "jackin workspace list --format json"],
  async run({ flags }) {
    const { paths, config } = await openConfig();
    const { workspaces, broken } = await loadWorkspaces(paths, config, warn);
    if (flags.format === "json") printJson({ data: workspaces.map(summaryJson) });
    else if (workspaces.length > 0 || broken.length === 0) {
      printTable(
        ["Name", "Workdir", "Mounts", "Allowed roles", "Default role", "Default agent"],
        workspaces.map(({ name, workdir, mounts, allowed_roles, default_role, default_agent }) => [
          name,
          workdir,
          String(mounts.length),
          allowed_roles.join(", ") || "any",
          default_role ?? "-",
          default_agent ?? "-",
        ]),
        "No saved workspaces. Save one with `jackin workspace create`.",
      );
    }
    for (const { error } of broken) printError(error, false);
    return broken.length > 0 ? EXIT.failure : EXIT.ok;
  },
});
