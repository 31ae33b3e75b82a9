import type { Entry } from "../../../shared/cli/command.ts";

export const net: Entry = {
  summary: "See and change what an instance may reach",
  examples: ["jackin net log k7p9m2xq", "jackin net allow k7p9m2xq preset:npm"],
  commands: {
    log: { summary: "Show the gateway's decisions", load: () => import("./log.ts") },
    allow: {
      summary: "Let an instance reach a host",
      load: async () => ({ default: (await import("./rule.ts")).ruleCommand("allow") }),
    },
    deny: {
      summary: "Block a host, whatever else allows it",
      load: async () => ({ default: (await import("./rule.ts")).ruleCommand("deny") }),
    },
  },
};
