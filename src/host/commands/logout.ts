import { AGENTS } from "../../shared/agents/registry.ts";
import { defineCommand } from "../../shared/cli/command.ts";
import { note, print } from "../../shared/cli/output.ts";
import { LOGIN_AGENTS, removeLogin } from "../login/store.ts";
import { resolvePaths } from "../system/paths.ts";

export default defineCommand({
  description: "This machine's own login, and sign-ins that were done inside an instance, stay as they are.",
  args: { agent: { help: "The agent to sign out of (default: all)", choices: LOGIN_AGENTS } },
  examples: ["jackin logout claude", "jackin logout"],
  async run({ args }) {
    for (const agent of args.agent ? [args.agent] : LOGIN_AGENTS) {
      const { title, hostSignIn } = AGENTS[agent];
      const removed = await removeLogin(resolvePaths(), agent);
      print(removed ? `Signed out of ${title}.` : `jackin holds no login for ${title}.`);
      if (removed && hostSignIn?.kind === "token")
        note("Running instances keep the token until they end. To revoke it, use your account's settings.");
    }
  },
});
