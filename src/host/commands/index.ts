import type { Program } from "../../shared/cli/run.ts";

export const jackin: Program = {
  name: "jackin",
  summary: "Run coding agents with approvals off, each in its own container.",
  examples: ["jackin load", "jackin hardline"],
  onDebug: async () => (await import("../diagnostics/run-log.ts")).startDebugging(),
  commands: {
    "fetch-agent": {
      summary: "Fetch the latest release of an agent",
      hidden: true,
      load: () => import("./fetch-agent.ts"),
    },
  },
};
