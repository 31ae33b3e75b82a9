import { searchPath } from "../../shared/agents/handoff.ts";
import { defineCommand } from "../../shared/cli/command.ts";
import { CONTAINER } from "../../shared/container-paths.ts";
import { readStored } from "../../shared/files.ts";
import { defaultLaunchConfig, LAUNCH_CONFIG } from "../../shared/launch-config.ts";
import { execute } from "../init/execute.ts";
import { dropPrivileges } from "../init/privileges.ts";
import { findProgram, shellCommand } from "../panes/programs.ts";

export default defineCommand({
  description: "Started as root, it becomes the operator as the daemon does. With no command it runs a shell.",
  rest: "COMMAND",
  examples: ["jackin-capsule enter", "jackin-capsule enter -- git status"],
  async run({ rest }) {
    const config = readStored(CONTAINER.launchConfig, LAUNCH_CONFIG);
    if (config) dropPrivileges(config);
    const { workdir } = config ?? defaultLaunchConfig();
    const PATH = searchPath(CONTAINER.state, process.env.PATH ?? "");
    const env = { ...process.env, PATH, JACKIN_PATH: PATH, JACKIN_STATUS_SOCKET: CONTAINER.agentSocket };
    const program = findProgram(rest.length > 0 ? rest : shellCommand(env), env, workdir);
    process.chdir(workdir);
    execute(program.file, program.argv, program.env);
  },
});
