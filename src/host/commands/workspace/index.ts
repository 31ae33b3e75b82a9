import type { Entry } from "../../../shared/cli/command.ts";

const env = (name: "set" | "unset" | "list") => async () => ({ default: (await import("./env.ts"))[name] });

export const workspace: Entry = {
  summary: "Save a project's mounts and settings under a name",
  examples: ["jackin workspace create shop --workdir ~/shop --mount ~/shop", "jackin workspace list"],
  commands: {
    create: { summary: "Save a new workspace", load: () => import("./create.ts") },
    edit: { summary: "Change a workspace", load: () => import("./edit.ts") },
    list: { summary: "List the saved workspaces", load: () => import("./list.ts") },
    show: { summary: "Show one workspace", load: () => import("./show.ts") },
    prune: { summary: "Drop mounts that another mount already covers", load: () => import("./prune.ts") },
    remove: { summary: "Delete a workspace's definition, and none of its files", load: () => import("./remove.ts") },
    env: {
      summary: "Environment values of one workspace",
      examples: ["jackin workspace env set shop NODE_ENV test"],
      commands: {
        set: { summary: "Set a value", load: env("set") },
        unset: { summary: "Remove a value", load: env("unset") },
        list: { summary: "List the values as written", load: env("list") },
      },
    },
  },
};
