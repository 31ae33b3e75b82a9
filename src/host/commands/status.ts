import { AGENT_NAMES } from "../../shared/agents/registry.ts";
import { defineCommand, formatFlag } from "../../shared/cli/command.ts";
import { print, printJson, warn } from "../../shared/cli/output.ts";
import { JackinError, usageError } from "../../shared/errors.ts";
import { isLive, type Observed } from "../instances/state.ts";
import { reviewShared } from "../isolation/review/offer.ts";
import { type Host, openHost } from "../operations/host.ts";
import { observeAll } from "../operations/observe.ts";
import { openInstances } from "../operations/repair.ts";
import { nothingMatches } from "../operations/select.ts";
import { isInteractive } from "../terminal/prompts.ts";
import { detailsOf, instanceReport, listReport, type Report } from "./instance/status-report.ts";

function agentFilter(typed: string | undefined): string | undefined {
  if (typed === undefined) return undefined;
  const agent = /^agent\s*=\s*(\w+)$/.exec(typed.trim().toLowerCase())?.[1] ?? "";
  const known: string[] = [...AGENT_NAMES, "shell"];
  if (known.includes(agent)) return agent;
  throw usageError(`--filter cannot be "${typed}".`, `Use agent=NAME, with one of: ${known.join(", ")}.`);
}

/** A saved workspace's name, or an ad-hoc directory's path or name. */
async function inWorkspace(host: Host, all: readonly Observed[], typed: string): Promise<Observed[]> {
  const [{ findWorkspaceName, loadConfig }, { parseSource }, { existsSync, realpathSync }] = await Promise.all([
    import("../config/load.ts"),
    import("../config/mounts.ts"),
    import("node:fs"),
  ]);
  const saved = findWorkspaceName(host.paths, await loadConfig(host.paths, warn), typed);
  const path = parseSource(typed, { cwd: process.cwd(), home: host.paths.userHome });
  const real = existsSync(path) ? realpathSync(path) : path;
  const found = all.filter(({ instance: { workspace, directory } }) =>
    saved === undefined
      ? workspace === typed || directory === real || directory.endsWith(`/${typed}`)
      : workspace === saved,
  );
  if (found.length > 0 || saved !== undefined || (/^[.~/]/.test(typed) && existsSync(path))) return found;
  throw new JackinError("no-workspace", `No workspace, directory or instance is called "${typed}".`, {
    fix: "`jackin status` lists those that have instances.",
  });
}

export default defineCommand({
  description: "With a workspace or directory, only its instances; with an instance, its branch, PR, CI and agents.",
  args: {
    workspace: { help: "A saved workspace, a directory, or an instance ID" },
    instance: { help: "An instance ID in it" },
  },
  flags: {
    detail: { help: "Also list the tabs of each running instance" },
    state: { choices: ["running", "stopped"], help: "Only instances in this state" },
    filter: { value: "agent=NAME", help: "Only instances that were started with this agent" },
    format: formatFlag,
  },
  examples: ["jackin status", "jackin ps --state running --detail", "jackin status shop k7p9m2xq --format json"],
  async run({ args, flags }) {
    const agent = agentFilter(flags.filter);
    const host = openHost();
    const all = await observeAll(host, await openInstances(host, warn));
    const named = (word: string) => (observed: Observed) =>
      [observed.instance.id, observed.instance.container].includes(word.trim().toLowerCase());
    const lone = args.workspace !== undefined && args.instance === undefined && all.find(named(args.workspace));
    const scope = args.workspace === undefined || lone ? all : await inWorkspace(host, all, args.workspace);
    const one = args.instance === undefined ? lone : scope.find(named(args.instance));
    if (args.instance !== undefined && !one) throw nothingMatches(args.instance);

    const shown = scope.filter(
      ({ instance, state }) =>
        (flags.state === undefined || isLive(state) === (flags.state === "running")) &&
        (agent === undefined || (instance.agent ?? "shell") === agent),
    );
    const report: Report = one
      ? await instanceReport(host, one)
      : listReport(
          shown.map((each) => detailsOf(host, each, flags.detail)),
          args.workspace,
          shown.length < all.length,
        );
    const json = flags.format === "json";
    if (!json) print(report.text);
    const problems = all.flatMap(({ state }) => (state.kind === "unavailable" ? [state.error.message] : []));
    for (const problem of new Set(problems)) warn(problem);
    const ids = args.workspace === undefined ? undefined : (one ? [one] : scope).map(({ instance }) => instance.id);
    const findings = await reviewShared({ paths: host.paths, ids, interactive: !json && isInteractive() });
    if (json) printJson({ ...report.fields, git_changes: findings });
  },
});
