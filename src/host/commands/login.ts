import { AGENTS } from "../../shared/agents/registry.ts";
import { defineCommand } from "../../shared/cli/command.ts";
import { note, print, warn } from "../../shared/cli/output.ts";
import { JackinError } from "../../shared/errors.ts";
import { LOGIN_AGENTS } from "../login/store.ts";
import { resolvePaths } from "../system/paths.ts";
import { isInteractive } from "../terminal/prompts.ts";

export default defineCommand({
  description:
    "Runs the agent's own sign-in on this machine, and keeps the result for every instance. This machine's own " +
    "login is not changed. Sign in to other agents inside an instance: that lasts for its project.",
  args: { agent: { help: "The agent to sign in to", choices: LOGIN_AGENTS, required: true } },
  rest: "FLAG",
  examples: ["jackin login claude", "jackin login codex", "jackin login codex -- --device-auth"],
  async run({ args: { agent }, rest }) {
    if (!isInteractive())
      throw new JackinError("no-terminal", "`jackin login` needs a terminal.", { fix: "Run it in one." });
    print(await (await import("../login/sign-in.ts")).signIn(resolvePaths(), agent, rest));
    note(`New instances use it. In a running one, open a tab with \`jackin hardline --new --agent ${agent}\`.`);
    const flow = AGENTS[agent].hostSignIn;
    if (flow?.kind === "token" && process.env[flow.variable]?.trim())
      warn(`${flow.variable} is exported here, and comes first.`);
  },
});
