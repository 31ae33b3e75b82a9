import type { Program } from "../../shared/cli/run.ts";

export const capsule: Program = {
  name: "jackin-capsule",
  summary: "The terminal multiplexer inside a jackin container.",
  examples: ["jackin-capsule status"],
  commands: {},
};
