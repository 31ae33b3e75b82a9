import { defineCommand } from "../../../shared/cli/command.ts";
import { enter } from "../../init/enter.ts";
import { shellCommand } from "../../panes/programs.ts";

export default defineCommand({
  description: "Started as root, it becomes the operator as the daemon does. With no command it runs a shell.",
  rest: "COMMAND",
  examples: ["jackin-capsule enter", "jackin-capsule enter -- git status"],
  async run({ rest }) {
    enter(() => ({ argv: rest.length > 0 ? rest : shellCommand(process.env) }));
  },
});
