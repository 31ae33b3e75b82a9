import { AGENT_NAMES } from "../../../shared/agents/registry.ts";
import { defineCommand } from "../../../shared/cli/command.ts";
import { enter } from "../../init/enter.ts";
import { agentCommand } from "../../setup/agent-command.ts";

export default defineCommand({
  description: "Reads a prompt from stdin, and becomes the agent, which prints its answer on stdout.",
  args: { agent: { help: "The agent", choices: AGENT_NAMES, required: true } },
  flags: { continue: { help: "Go on with the project's last conversation" } },
  examples: ["echo 'Sum up the README' | jackin-capsule headless claude"],
  async run({ args: { agent }, flags }) {
    const prompt = await Bun.stdin.text();
    enter(({ workdir, models, authModes }) => ({
      argv: agentCommand(
        agent,
        { prompt, headless: true, resume: flags.continue ? "last" : undefined, model: models[agent] },
        workdir,
      ),
      env: { JACKIN_AGENT: agent, JACKIN_AUTH_MODE: authModes[agent], JACKIN_HEADLESS: "1" },
    }));
  },
});
