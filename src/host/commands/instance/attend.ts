import { basename } from "node:path";
import { attach } from "../../../shared/attach/attach.ts";
import type { AttachOptions } from "../../../shared/attach/options.ts";
import { reportOutcome } from "../../../shared/attach/outcome.ts";
import { holdMessages, note, warn } from "../../../shared/cli/output.ts";
import { EXIT, messageOf } from "../../../shared/errors.ts";
import type { Link } from "../../../shared/protocol/link.ts";
import { installBridge } from "../../affordances/install.ts";
import type { Remark } from "../../cockpit/launch-log.ts";
import { loadConfig } from "../../config/load.ts";
import { type AttachSettings, attachSettings } from "../../config/settings.ts";
import type { Manifest } from "../../instances/manifest.ts";
import { serveNetworkGrants } from "../../network/serve.ts";
import type { Host } from "../../operations/host.ts";
import { serveForwards } from "../../ports/attached.ts";
import { readGrants } from "../../ports/grants.ts";
import { isInteractive } from "../../terminal/prompts.ts";
import { showAsToasts } from "./toasts.ts";

const ignore = (): void => undefined;

/** A slip in config.toml must not stand between the operator and a running agent. */
async function settingsOf({ paths }: Host): Promise<Partial<AttachSettings>> {
  try {
    return attachSettings(await loadConfig(paths, () => undefined));
  } catch (error) {
    warn(`Attaching with the default keys: ${messageOf(error)}`);
    return {};
  }
}

/** Gives the terminal to an instance, then does and tells what its end calls for. Resolves to the exit status. */
export async function attend(
  host: Host,
  instance: Manifest,
  link: Link,
  { remarks = [], ...options }: Pick<AttachOptions, "name" | "open" | "focus"> & { remarks?: readonly Remark[] },
): Promise<number> {
  const { hostAttach, ...keys } = await settingsOf(host);
  const title = instance.workspace ?? basename(instance.directory);
  const writable = instance.mounts.filter(({ readonly }) => !readonly).map(({ src }) => src);
  const bridge = { container: instance.container, writable, paths: host.paths, hostActions: hostAttach ?? false };
  const extend: AttachOptions["extend"] = (session) => {
    const installed = installBridge(session, bridge);
    serveNetworkGrants(installed, host, instance);
    if (bridge.hostActions) serveForwards(installed, () => readGrants(host.store.folders(instance.id)).ports);
  };
  const release = holdMessages();
  const attached = attach(link, { ...options, ...keys, title, hostActions: bridge.hostActions, extend });
  showAsToasts(link, remarks);
  const outcome = await attached.finally(release);
  // Closing the window, often right after an exit, must not cut the cleanup short.
  process.off("SIGHUP", ignore).on("SIGHUP", ignore);

  const [{ settle }, { reviewShared }] = await Promise.all([
    import("../../operations/settle.ts"),
    import("../../isolation/review/offer.ts"),
  ]);
  const settled = await settle(host, instance, outcome);
  for (const message of settled.messages) note(message);
  if (outcome.reason !== "displaced") {
    await reviewShared({
      paths: host.paths,
      ids: [instance.id],
      interactive: outcome.reason !== "hangup" && isInteractive(),
    });
  }
  if (settled.kind === "failed") throw settled.error;
  if (settled.kind === "ended" && outcome.reason !== "failed") return EXIT.ok;
  return reportOutcome(outcome, `jackin hardline ${instance.id}`);
}
