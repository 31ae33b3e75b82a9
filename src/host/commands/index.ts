import type { Program } from "../../shared/cli/run.ts";
import { config } from "./config/index.ts";
import { role } from "./role/index.ts";
import { workspace } from "./workspace/index.ts";

export const jackin: Program = {
  name: "jackin",
  summary: "Run coding agents with approvals off, each in its own container.",
  examples: ["jackin load", "jackin hardline"],
  onDebug: async () => (await import("../diagnostics/run-log.ts")).startDebugging(),
  commands: {
    workspace,
    config,
    role,
    doctor: { summary: "Check that this machine is ready", load: () => import("./doctor.ts") },
    "fetch-agent": {
      summary: "Fetch the latest release of an agent",
      hidden: true,
      load: () => import("./fetch-agent.ts"),
    },
  },
};
