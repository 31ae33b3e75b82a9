import { existsSync, readdirSync } from "node:fs";
import { recorded, startWayland, startX11 } from "./desktop.ts";
import { launchSandbox, loadDetached, shellAnswers } from "./instances.ts";
import { KEY, type TestTerminal } from "./terminal.ts";

/** Runs a menu action by its title. */
export function choose(terminal: TestTerminal, title: string): void {
  terminal.type(`${KEY.palette}${title}\r`);
}

/** A real shell instance, attached with host actions on, on a real desktop. Only the opener is a stand-in. */
export async function hostSession({ wayland = false, transport = "socket", args = [] } = {}) {
  const sandbox = await launchSandbox({ env: { JACKIN_HOST_ATTACH: "1", JACKIN_TRANSPORT: transport } });
  try {
    const desktop = await (wayland ? startWayland : startX11)(sandbox);
    Object.assign(sandbox.env, desktop.env);
    const opened = recorded(sandbox, "xdg-open");
    const instance = await loadDetached(sandbox, ["--shell", ...args]);
    const terminal = sandbox.terminal(["jackin", "hardline", instance.id], { cols: 160, rows: 40 });
    await shellAnswers(terminal, instance.id);
    const downloads = `${sandbox.home}/Downloads/jackin/${instance.container}`;
    const exported = () => (existsSync(downloads) ? readdirSync(downloads).sort() : []);
    return {
      sandbox,
      desktop,
      opened,
      instance,
      terminal,
      downloads,
      exported,
      [Symbol.asyncDispose]: () => sandbox.dispose(),
    };
  } catch (error) {
    await sandbox.dispose();
    throw error;
  }
}
