import { existsSync } from "node:fs";
import { AGENT_NAMES, AGENTS } from "../../../shared/agents/registry.ts";
import { defineCommand } from "../../../shared/cli/command.ts";
import { print, warn } from "../../../shared/cli/output.ts";
import { JackinError } from "../../../shared/errors.ts";
import { shellQuote } from "../../../shared/text.ts";
import { prepareAgent } from "../../setup/agent.ts";
import { PLACES } from "../../setup/plan.ts";
import { installPlugins } from "../../setup/plugins.ts";

const GLIBC_LOADERS = { x64: "/lib64/ld-linux-x86-64.so.2", arm64: "/lib/ld-linux-aarch64.so.1" };

export default defineCommand({
  description: "Prints the shell commands that give the agent its environment. Each agent's launcher runs this.",
  args: { agent: { help: "The agent that is about to start", choices: AGENT_NAMES, required: true } },
  rest: "PROGRAM",
  examples: ["jackin-capsule prepare claude -- /path/to/claude"],
  async run({ args: { agent }, rest }) {
    const arch = process.arch === "arm64" ? "arm64" : "x64";
    if (!AGENTS[agent].distribution(arch).static && !existsSync(GLIBC_LOADERS[arch])) {
      throw new JackinError("no-glibc", `${AGENTS[agent].title} needs glibc, which this role's image lacks.`, {
        fix: "Base the role on an image such as Debian, Ubuntu or Fedora.",
      });
    }
    const { set, unset } = await prepareAgent(agent, PLACES, { env: process.env, cwd: process.cwd() }, warn);
    await installPlugins(agent, rest, PLACES, set);
    for (const name of unset) print(`unset ${name}`);
    for (const [name, value] of Object.entries(set)) print(`export ${name}=${shellQuote(value)}`);
  },
});
