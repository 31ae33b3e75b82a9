import { Info, type InfoOptions, type InfoRow } from "../../shared/compositor/widgets/info.ts";
import type { JackinError } from "../../shared/errors.ts";
import { cleanText } from "../../shared/text.ts";
import { redact } from "../../shared/trace.ts";
import { VERSION } from "../../shared/version.ts";
import type { Artifact } from "../diagnostics/failure.ts";
import type { RunLog } from "../diagnostics/run-log.ts";
import type { HostScreen } from "../terminal/screen.ts";

const DETAIL_LINES = 10;
const GAP: InfoRow = { value: "" };

/** A popup that ends with files, whose paths a click copies. It settles when it is dismissed. */
function showWithArtifacts(
  screen: HostScreen,
  popup: Pick<InfoOptions, "title" | "tone">,
  rows: InfoRow[],
  artifacts: Artifact[],
): Promise<void> {
  let feedback: InfoRow[] = [];
  const files = artifacts.map(({ label, path }): InfoRow => {
    const run = (): void => {
      screen.copy(path);
      feedback = [GAP, { value: `Copied the ${label} path.`, tone: "good" }];
    };
    return { label, value: path, action: { run } };
  });
  return new Promise((dismissed) => {
    if (screen.stopped) dismissed();
    else screen.dialogs.push(new Info({ ...popup, rows: () => [...rows, ...files, ...feedback], dismissed }));
  });
}

export function showDebugInfo(screen: HostScreen, log: RunLog): Promise<void> {
  const rows = [
    { label: "Invocation ID", value: log.id },
    { label: "jackin version", value: VERSION },
  ];
  return showWithArtifacts(screen, { title: "Debug info" }, rows, [{ label: "Diagnostics log", path: log.path }]);
}

export function showFailure(screen: HostScreen, error: JackinError, artifacts: Artifact[]): Promise<void> {
  const detail = error.detail?.trimEnd().split("\n").slice(-DETAIL_LINES).join("\n");
  const paragraphs = [
    [error.message, "strong"],
    [detail, "muted"],
    [error.fix, "text"],
  ] as const;
  const rows = paragraphs.flatMap(([text, tone]) => (text ? [{ value: cleanText(redact(text)), tone }, GAP] : []));
  return showWithArtifacts(screen, { title: "Launch failed", tone: "danger" }, rows, artifacts);
}
