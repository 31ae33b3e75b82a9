import { AGENT_NAMES, AGENTS } from "../../../shared/agents/registry.ts";
import { defineCommand } from "../../../shared/cli/command.ts";
import { print } from "../../../shared/cli/output.ts";
import { ensureAgent } from "../../agents/cache.ts";
import { withProgress } from "../../cockpit/progress.ts";
import { resolvePaths } from "../../system/paths.ts";

export default defineCommand({
  description: "A launch does this in the background, at most every six hours.",
  args: { agent: { help: "The agent to fetch", choices: AGENT_NAMES, required: true } },
  flags: { arch: { help: "The engine's architecture", choices: ["x64", "arm64"], required: true } },
  examples: ["jackin fetch-agent claude --arch arm64"],
  async run({ args: { agent }, flags: { arch } }) {
    const { title } = AGENTS[agent];
    const version = await withProgress({ title: `Fetching ${title}`, plain: true }, (progress) =>
      progress.stage("agent", (stage) => ensureAgent({ paths: resolvePaths(), agent, arch, rebuild: true }, stage)),
    );
    print(`${title} ${version}`);
  },
});
