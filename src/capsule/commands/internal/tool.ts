import { defineCommand } from "../../../shared/cli/command.ts";
import { print } from "../../../shared/cli/output.ts";
import { shellQuote } from "../../../shared/text.ts";
import { resolveTool } from "../../tools/resolve.ts";

export default defineCommand({
  description: "Prints the shell commands that start the version which this folder asks for. Each shim runs this.",
  args: {
    tool: { help: "As .tool-versions names it", required: true },
    command: { help: "One of its programs", required: true },
  },
  examples: ["jackin-capsule tool npm npx"],
  async run({ args: { tool, command } }) {
    const { file, set } = await resolveTool(tool, command, process.cwd(), process.env);
    for (const [name, value = ""] of Object.entries(set)) print(`export ${name}=${shellQuote(value)}`);
    print(`exec ${shellQuote(file)} "$@"`);
  },
});
