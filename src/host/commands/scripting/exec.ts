import { isatty } from "node:tty";
import { defineCommand, formatFlag } from "../../../shared/cli/command.ts";
import { printJson } from "../../../shared/cli/output.ts";
import { codeOf, usageError } from "../../../shared/errors.ts";
import { capsuleCommand } from "../../images/capsule.ts";
import type { Manifest } from "../../instances/manifest.ts";
import { reachLive } from "../../operations/fleet/reach.ts";
import { runShell } from "../../operations/hardline/shell.ts";
import { type Host, openHost } from "../../operations/host.ts";
import { selectOne } from "../../operations/select.ts";
import { selector } from "./common.ts";

async function collect({ engine }: Host, { id, container }: Manifest, command: string[]): Promise<number> {
  const stdin = isatty(0) ? undefined : await Bun.stdin.bytes();
  const output = await engine.run(container, { command: capsuleCommand("enter", "--", ...command), stdin });
  printJson({ instance_id: id, exit_code: output.code, stdout: output.stdout.toString(), stderr: output.stderr });
  return output.code;
}

export default defineCommand({
  description:
    "It runs as the agent's user in the workdir, outside the multiplexer, with this command's streams and exit status. " +
    "It gets a terminal if stdin and stdout are one.",
  args: { selector },
  flags: { format: formatFlag },
  rest: "COMMAND",
  examples: ["jackin exec k7p9m2xq -- git log --oneline", "jackin exec k7p9m2xq -- sh -c 'make test 2>&1'"],
  async run({ args, flags, rest }) {
    if (rest.length === 0) throw usageError("COMMAND is required.", "Put it after --.");
    const host = openHost();
    const instance = await selectOne(host, args.selector);
    try {
      return await (flags.format === "json" ? collect : runShell)(host, instance, rest);
    } catch (error) {
      // The engine only says that it will not; this says what became of the instance.
      if (codeOf(error) === "conflict" || codeOf(error) === "not-found") await reachLive(host, instance, "observer");
      throw error;
    }
  },
});
