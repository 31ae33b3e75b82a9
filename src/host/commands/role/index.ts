import type { Entry } from "../../../shared/cli/command.ts";

export const role: Entry = {
  summary: "Write and check roles: an image, its hooks and its agents",
  examples: ["jackin role create acme/reviewer", "jackin role validate"],
  commands: {
    create: { summary: "Start a new role", load: () => import("./create.ts") },
    validate: { summary: "Check a role's manifest, files and plugins", load: () => import("./validate.ts") },
  },
};
