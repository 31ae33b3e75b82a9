import { AGENT_NAMES } from "../../shared/agents/registry.ts";
import { defineCommand, formatFlag } from "../../shared/cli/command.ts";
import { print, printJson, warn } from "../../shared/cli/output.ts";
import { EXIT, usageError } from "../../shared/errors.ts";
import type { Link } from "../../shared/protocol/link.ts";
import { ListSessions, NewSession } from "../../shared/protocol/messages/sessions.ts";
import type { Remark } from "../cockpit/launch-log.ts";
import type { Manifest } from "../instances/manifest.ts";
import { currentDirectory } from "../operations/directories.ts";
import type { Intent } from "../operations/hardline/path.ts";
import { reach } from "../operations/hardline/reach.ts";
import { type Host, openHost } from "../operations/host.ts";
import { observe, observeAll } from "../operations/observe.ts";
import { ambiguous, selectOne, soleOrLive } from "../operations/select.ts";
import { isInteractive } from "../terminal/prompts.ts";
import { attend } from "./instance/attend.ts";

interface Visit {
  host: Host;
  instance: Manifest;
  /** A person is at a terminal, and wants no JSON. */
  interactive: boolean;
  json: boolean;
  agent: string | undefined;
}

const NAME = "jackin hardline";
// Returning to a running instance is the hot path; all else is loaded when it is needed.
const pickers = () => import("./instance/pickers.ts");
const progress = () => import("../cockpit/progress.ts");

async function instanceHere(host: Host, interactive: boolean, readOnly: boolean): Promise<Manifest> {
  const [{ candidatesAt }, { openInstances }] = await Promise.all([
    import("../operations/hardline/candidates.ts"),
    import("../operations/repair.ts"),
  ]);
  const open = readOnly ? host.store.list().instances : await openInstances(host, warn);
  const candidates = await candidatesAt(host, open, currentDirectory());
  if (candidates.length === 1) return candidates[0] as Manifest;
  const matches = await observeAll(host, candidates);
  if (interactive) return (await pickers()).pickInstance(host, matches);
  const chosen = soleOrLive(matches);
  if (!chosen) throw ambiguous("this directory", matches);
  return chosen;
}

async function connect(
  { host, instance, interactive }: Visit,
  intent: Intent,
): Promise<{ instance: Manifest; link: Link; remarks?: readonly Remark[] }> {
  const role = interactive ? "attach" : "controller";
  const link = await reach(host, instance, intent, role);
  if (link !== "rebuild") return { instance, link };
  const { rebuild } = await import("../operations/hardline/rebuild.ts");
  const options = { title: `Rebuilding instance ${instance.id}`, plain: !interactive };
  return (await progress()).withProgress(options, async (stages) => ({
    ...(await rebuild(host, instance, role, stages)),
    remarks: stages.remarks,
  }));
}

async function showInspection({ host, instance, json }: Visit): Promise<number> {
  const [{ inspect }, { inspectReport }] = await Promise.all([
    import("../operations/hardline/inspect.ts"),
    import("./instance/inspect-report.ts"),
  ]);
  const { text, fields } = inspectReport(await inspect(host, instance));
  if (json) printJson(fields);
  else print(text);
  return EXIT.ok;
}

async function openSession(visit: Visit): Promise<number> {
  const { host, interactive } = visit;
  const { instance, link } = await connect(visit, "new");
  const { prepareAgent } = await import("../operations/hardline/new-session.ts");
  const { agent, remarks } = await (await progress()).withProgress(
    { title: `New session in ${instance.id}`, plain: !interactive },
    async (stages) => ({
      agent: await prepareAgent(host, instance, { wanted: visit.agent, ask: interactive }, stages),
      remarks: stages.remarks,
    }),
  );
  const program = { kind: "agent", agent } as const;
  if (interactive) return attend(host, instance, link, { name: NAME, open: { program }, remarks });
  const { id } = await link.call(NewSession, { program });
  if (visit.json) printJson({ instance_id: instance.id, session_id: id, agent });
  else print(String(id));
  return EXIT.ok;
}

async function openShell(visit: Visit): Promise<number> {
  const { instance, link } = await connect(visit, "shell");
  link.destroy();
  return (await import("../operations/hardline/shell.ts")).runShell(visit.host, instance);
}

async function askAndAct(visit: Visit, detail: string): Promise<number> {
  const action = await (await pickers()).pickAction(detail);
  return { reconnect, new: openSession, inspect: showInspection }[action](visit);
}

/** With `careful`, an instance that runs several agents is not attached to unasked. */
async function reconnect(visit: Visit, careful = false): Promise<number> {
  const { instance, link, remarks } = await connect(visit, "reconnect");
  if (!visit.interactive) {
    if (visit.json) printJson({ instance_id: instance.id, container: instance.container, state: "running" });
    else print(`${instance.id} ${instance.container} running`);
    return EXIT.ok;
  }
  const agents = careful ? (await link.call(ListSessions, {})).sessions.filter(({ agent }) => agent !== null) : [];
  if (agents.length < 2) return attend(visit.host, instance, link, { name: NAME, remarks });
  link.destroy();
  return askAndAct(visit, `Instance ${instance.id} runs ${agents.length} agent sessions.`);
}

export default defineCommand({
  description:
    "Without a selector it finds the instances of this workspace or directory. A deleted container is rebuilt " +
    "around its saved state; a stopped one needs `jackin load`. Without a terminal it never prompts.",
  args: { selector: { help: "An instance ID, a container name or a role" } },
  flags: {
    inspect: { help: "Report on the instance, changing nothing" },
    new: { help: "Start another agent in a new tab" },
    agent: { choices: AGENT_NAMES, help: "The agent for --new" },
    shell: { help: "Open a one-shot shell, or run a piped script" },
    format: formatFlag,
  },
  exclusive: [
    ["inspect", "new", "shell"],
    ["shell", "format"],
  ],
  examples: [
    "jackin hardline",
    "jackin hardline agent-smith",
    "jackin hardline --inspect k7p9m2xq",
    "jackin hardline --new --agent codex k7p9m2xq",
    "echo 'git status' | jackin hardline --shell k7p9m2xq",
  ],
  async run({ args: { selector }, flags }) {
    if (flags.agent && !flags.new) throw usageError("--agent goes with --new.", "Add --new, or leave --agent out.");
    const host = openHost();
    const json = flags.format === "json";
    const interactive = !json && isInteractive();
    const instance =
      selector === undefined ? await instanceHere(host, interactive, flags.inspect) : await selectOne(host, selector);
    const visit = { host, instance, interactive, json, agent: flags.agent };
    if (flags.inspect) return showInspection(visit);
    if (flags.new) return openSession(visit);
    if (flags.shell) return openShell(visit);
    if (selector !== undefined || !interactive) return reconnect(visit, true);
    const { label, hint } = await (await pickers()).describeCandidate(host, {
      instance,
      state: await observe(host, instance),
    });
    return askAndAct(visit, `${label}\n${hint}`);
  },
});
