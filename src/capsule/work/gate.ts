import { existsSync, rmSync } from "node:fs";
import { basename, join } from "node:path";
import type { Cancel } from "../../shared/clock.ts";
import { Info, type InfoRow } from "../../shared/compositor/widgets/info.ts";
import { List } from "../../shared/compositor/widgets/list.ts";
import { CONTAINER } from "../../shared/container/paths.ts";
import { readStored, writeStored } from "../../shared/files.ts";
import { cleanLine, columns } from "../../shared/text.ts";
import {
  type CheckoutReport,
  type DirtyExitPolicy,
  EXIT_ACTION_FILE,
  EXIT_ACTION_FORMAT,
  PLAN_FILE,
  PLAN_FOLDER,
  PLAN_FORMAT,
} from "../../shared/work/report.ts";
import { describeVerdict, judge, listUnsaved, withoutSaved } from "../../shared/work/verdict.ts";
import type { Clients } from "../daemon/clients.ts";
import type { Sessions } from "../panes/sessions.ts";
import type { Ui } from "../ui/ui.ts";
import { inspectCheckout } from "./inspect.ts";

interface GateParts {
  ui: Pick<Ui, "dialogs" | "pickProgram" | "toasts">;
  sessions: Pick<Sessions, "spawned">;
  clients: Pick<Clients, "active" | "detached">;
  policy: DirtyExitPolicy;
  /** Where the plan is read and the answer written, if not in their places in a container. */
  folders?: { plan: string; state: string };
}

type Answer = "keep" | "discard" | "resumed";

async function findUnsaved(planFolder: string): Promise<CheckoutReport[]> {
  const plan = readStored(join(planFolder, PLAN_FILE), PLAN_FORMAT) ?? { checkouts: [], shared: [] };
  const reports = await Promise.all(
    plan.checkouts.map(async (checkout) =>
      withoutSaved((await inspectCheckout(checkout, plan.shared)).report, new Set(checkout.merged)),
    ),
  );
  return reports.filter((report) => judge(report).kind !== "saved");
}

function showDialog({ ui }: GateParts, reports: readonly CheckoutReport[], answer: (answer: Answer) => void): Cancel {
  const rows = reports.flatMap((report): InfoRow[] => [
    { value: cleanLine(report.dst), tone: "strong" },
    ...listUnsaved(report).map((value) => ({ value })),
  ]);
  return ui.dialogs.push(
    new List({
      title: "Unsaved work",
      detail: columns(reports.map((report) => [cleanLine(basename(report.dst)), describeVerdict(judge(report))])),
      filter: false,
      cols: 60,
      items: [
        { label: "Start a new agent", run: () => ui.pickProgram() },
        { label: "Inspect changes", run: () => ui.dialogs.push(new Info({ title: "Unsaved changes", rows })) },
        { label: "Exit & keep changes", run: () => answer("keep") },
        { label: "Exit & discard changes", hint: "bundled for 30 days", tone: "danger", run: () => answer("discard") },
      ],
      escape: "exit & keep",
      dismissed: () => answer("keep"),
    }),
  );
}

/**
 * Asked when no session is left: false if the operator starts another instead of leaving. It only records their
 * answer. The host judges the work again and carries the answer out, and with none it keeps.
 */
export async function mayExit(parts: GateParts): Promise<boolean> {
  const { ui, sessions, clients, policy, folders = { plan: PLAN_FOLDER, state: CONTAINER.state } } = parts;
  if (!existsSync(join(folders.plan, PLAN_FILE))) return true;
  const answerFile = join(folders.state, EXIT_ACTION_FILE);
  // Panes can write there too, and none is left to write it again.
  rmSync(answerFile, { force: true, recursive: true });
  if (policy !== "ask" || !clients.active) return true;

  const { promise, resolve } = Promise.withResolvers<Answer>();
  const cancels = [
    sessions.spawned.on(() => resolve("resumed")),
    // On a takeover the next client is attached just after the last has left.
    clients.detached.on(() => setImmediate(() => clients.active || resolve("keep"))),
  ];
  try {
    const hideToast = ui.toasts.show("Checking for unsaved work…", { ms: Number.POSITIVE_INFINITY });
    const reports = await Promise.race([findUnsaved(folders.plan), promise]).finally(hideToast);
    if (typeof reports !== "string") {
      if (reports.length === 0) return true;
      cancels.push(showDialog(parts, reports, resolve));
    }
    const answer = await promise;
    if (answer !== "resumed") writeStored(answerFile, EXIT_ACTION_FORMAT, { action: answer }, { mode: 0o644 });
    return answer !== "resumed";
  } finally {
    for (const cancel of cancels) cancel();
  }
}
