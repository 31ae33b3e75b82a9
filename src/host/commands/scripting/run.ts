import { defineCommand, formatFlag } from "../../../shared/cli/command.ts";
import { note, print, printJson, warn } from "../../../shared/cli/output.ts";
import { EXIT, messageOf } from "../../../shared/errors.ts";
import { cleanText } from "../../../shared/text.ts";
import { withProgress } from "../../cockpit/progress.ts";
import type { Manifest } from "../../instances/manifest.ts";
import { reviewShared } from "../../isolation/review/offer.ts";
import { endRun, runHeadless } from "../../operations/fleet/headless.ts";
import { type Host, openHost } from "../../operations/host.ts";
import { load } from "../../operations/launch/load.ts";
import { launchArguments, launchFlags, loadRequest } from "../instance/load-request.ts";
import { parseSeconds, timedOut, timeoutFlag } from "./common.ts";
import { readPrompt } from "./text.ts";

/** A failure here must not hide the answer. */
async function cleanUp(host: Host, instance: Manifest): Promise<void> {
  try {
    for (const message of await endRun(host, instance)) note(message);
    await reviewShared({ paths: host.paths, ids: [instance.id], interactive: false });
  } catch (error) {
    warn(`Instance ${instance.id} was not cleaned up: ${messageOf(error)} Run \`jackin eject ${instance.id}\`.`);
  }
}

export default defineCommand({
  description:
    "Starts a new instance, prints the agent's final answer on stdout, and removes the instance, also when it is " +
    "interrupted. Isolated work is kept for `jackin diff` and `jackin merge`.",
  args: launchArguments,
  flags: {
    prompt: { value: "TEXT", required: true, help: "The task; - reads it from stdin" },
    timeout: timeoutFlag,
    ...launchFlags,
    format: formatFlag,
  },
  exclusive: [["carry", "force"]],
  examples: [
    "jackin run --prompt 'Sum up the last commit' --timeout 300",
    "jackin run --agent codex --isolate --prompt - --format json < task.md",
  ],
  async run({ args, flags }) {
    const seconds = parseSeconds(flags.timeout);
    const prompt = await readPrompt(flags.prompt);
    const host = openHost();
    const request = await loadRequest(host, args, flags, { detached: true, prompt, headless: true });
    const deadline = new AbortController();
    if (seconds !== undefined) setTimeout(() => deadline.abort(timedOut(seconds)), seconds * 1000).unref();

    const options = { title: "jackin run", plain: true, signal: deadline.signal };
    const { id, answer, code } = await withProgress(options, async (progress) => {
      const { instance, link } = await load(host, request, [], progress);
      try {
        link.destroy();
        return { id: instance.id, ...(await runHeadless(host, instance, request.manner, progress.signal)) };
      } finally {
        await cleanUp(host, instance);
      }
    });
    if (flags.format === "json") {
      printJson({ instance_id: id, answer, exit_code: code, work_kept: host.store.get(id)?.phase === "preserved" });
    } else if (answer) print(cleanText(answer));
    if (code !== 0) note(`The agent failed with status ${code}.`);
    return code === 0 ? EXIT.ok : EXIT.failure;
  },
});
