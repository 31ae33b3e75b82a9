import { defineCommand, formatFlag } from "../../shared/cli/command.ts";
import { paint, print, printJson, warn } from "../../shared/cli/output.ts";
import { cleanLine } from "../../shared/text.ts";
import { accountRows, tokenRows, type UsageRow } from "../../shared/usage/describe.ts";
import { accountJson, paneJson, tokensJson } from "../../shared/usage/json.ts";
import { isLive, type Observed, stateLabel } from "../instances/state.ts";
import { openHost } from "../operations/host.ts";
import { observeAll } from "../operations/observe.ts";
import { openInstances } from "../operations/repair.ts";
import { projectLabel, selectOne } from "../operations/select.ts";
import { type InstanceUsage, usageOf } from "../operations/usage.ts";

type Found = Observed & InstanceUsage;

const STYLES = { strong: "bold", muted: "dim", good: "green", warning: "yellow", danger: "red" } as const;

function describe(found: Found): string {
  const { instance, state, accounts } = found;
  const rows = [...accounts.flatMap((account) => accountRows(account, Date.now())), ...tokenRows(found)];
  const width = Math.max(...rows.map(({ label = "" }) => label.length));
  const line = ({ label, value, tone = "text" }: UsageRow): string => {
    const text = tone === "text" || tone === "accent" ? value : paint(STYLES[tone], value);
    return tone === "strong" ? `  ${text}` : `    ${label ? `${label.padEnd(width)}  ` : ""}${text}`;
  };
  const heading = `${paint("bold", instance.id)}  ${cleanLine(projectLabel(instance))}  ${stateLabel(state)}`;
  return [heading, ...rows.map(line)].join("\n");
}

function fields({ instance, answered, total, panes, accounts }: Found): object {
  return {
    instance_id: instance.id,
    container: instance.container,
    live: answered,
    total: tokensJson(total),
    sessions: panes.map(paneJson),
    accounts: accounts.map(accountJson),
  };
}

export default defineCommand({
  description: "Without an instance, every open one. An instance that does not run shows its last recorded total.",
  args: { instance: { help: "An instance ID, a container name or a role" } },
  flags: { format: formatFlag },
  examples: ["jackin usage", "jackin usage k7p9m2xq --format json"],
  async run({ args, flags }) {
    const host = openHost();
    const instances =
      args.instance === undefined ? await openInstances(host, warn) : [await selectOne(host, args.instance)];
    const observed = await observeAll(host, instances);
    const all = await Promise.all(observed.map(async (one) => ({ ...one, ...(await usageOf(host, one)) })));
    const problems = all.flatMap(({ instance, state, answered }) => {
      if (state.kind === "unavailable") return state.error.message;
      return isLive(state) && !answered ? `Instance ${instance.id} does not answer, so its total may be behind.` : [];
    });
    for (const problem of new Set(problems)) warn(problem);
    if (flags.format === "json") return printJson({ instances: all.map(fields) });
    print(all.map(describe).join("\n\n") || "No instances. `jackin load` starts one.");
  },
});
