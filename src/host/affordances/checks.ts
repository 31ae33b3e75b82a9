import { toJackinError } from "../../shared/errors.ts";
import { loadConfig } from "../config/load.ts";
import { attachSettings } from "../config/settings.ts";
import type { Finding } from "../doctor/check.ts";
import type { Paths } from "../system/paths.ts";
import { findClipboard } from "./clipboard.ts";
import { isOff, thisDesktop } from "./desktop.ts";
import { findOpener } from "./opener.ts";

/** jackin runs without any bridge, so a missing one only warns. */
function bridge(check: () => string | Promise<string>): Promise<Finding> {
  return Promise.try(check).then(
    (message): Finding => ({ status: "ok", message }),
    (error: unknown): Finding => {
      const { message, fix } = toJackinError(error);
      return { status: "warn", message, hint: fix };
    },
  );
}

export async function hostActionsCheck(paths: Paths): Promise<Finding> {
  const config = await loadConfig(paths, () => {}).catch(() => undefined);
  if (!config) return { status: "skip", message: "It needs the settings." };
  if (attachSettings(config).hostAttach) return { status: "ok", message: "Host actions are on." };
  const hint = `For images, exports and links, set host_attach = true in ${config.file.path}.`;
  return { status: "skip", message: "Host actions are off.", hint };
}

export function clipboardCheck(): Promise<Finding> {
  return bridge(async () => {
    const clipboard = findClipboard(thisDesktop);
    await clipboard.check();
    return `Images and copies go through ${clipboard.name}.`;
  });
}

export function openerCheck(): Promise<Finding> {
  return bridge(() => {
    const { name } = findOpener(thisDesktop);
    const denied = isOff(thisDesktop, "JACKIN_OPEN_LINKS");
    return denied ? `Files open with ${name}; JACKIN_OPEN_LINKS forbids links.` : `Links and files open with ${name}.`;
  });
}
