import { defineCommand, formatFlag } from "../../../shared/cli/command.ts";
import { note, print, printJson } from "../../../shared/cli/output.ts";
import { type Decision, REFUSALS } from "../../../shared/gateway/config.ts";
import { readDecisions } from "../../network/rules.ts";
import { openHost } from "../../operations/host.ts";
import { selectOne } from "../../operations/select.ts";
import { selectorArgument } from "../instance/removal.ts";

const FOLLOW_MS = 500;

function line({ at, target, verdict }: Decision): string {
  const outcome = verdict === "allowed" ? `allowed  ${target}` : `blocked  ${target}: ${REFUSALS[verdict]}`;
  return `${new Date(at).toTimeString().slice(0, 8)}  ${outcome}`;
}

export default defineCommand({
  description: "The latest 1,000. The same decision is logged at most once in ten seconds.",
  args: { selector: { ...selectorArgument, required: true } },
  flags: { follow: { short: "f", help: "Keep printing until interrupted" }, format: formatFlag },
  exclusive: [["follow", "format"]],
  examples: ["jackin net log k7p9m2xq", "jackin net log agent-smith --follow"],
  async run({ args, flags }) {
    const host = openHost();
    const instance = await selectOne(host, args.selector);
    let decisions = await readDecisions(host, instance);
    if (flags.format === "json") {
      const rows = decisions.map(({ at, ...rest }) => ({ time: new Date(at).toISOString(), ...rest }));
      return printJson({ instance_id: instance.id, decisions: rows });
    }
    if (decisions.length === 0) note("Nothing has gone through the gateway yet.");
    for (let shown = new Set<string>(); ; decisions = await readDecisions(host, instance)) {
      for (const decision of decisions) if (!shown.has(JSON.stringify(decision))) print(line(decision));
      if (!flags.follow) return;
      shown = new Set(decisions.map((decision) => JSON.stringify(decision)));
      await Bun.sleep(FOLLOW_MS);
    }
  },
});
