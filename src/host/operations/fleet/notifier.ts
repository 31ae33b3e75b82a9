import { headline } from "../../../shared/agents/status-words.ts";
import { type Cancel, type Clock, systemClock } from "../../../shared/clock.ts";
import { tryLock } from "../../../shared/lock.ts";
import { ListSessions } from "../../../shared/protocol/messages/sessions.ts";
import { cleanLine } from "../../../shared/text.ts";
import { type Desktop, findTool, startTool, thisDesktop } from "../../affordances/desktop.ts";
import type { Host } from "../host.ts";
import type { Fleet, FleetChange } from "./fleet.ts";

/** An instance reaches the desktop at most this often, whatever its daemon says. */
const QUIET_MS = 2000;

export interface Notice {
  title: string;
  body: string;
}

/** What the operator should hear of a change: an agent that has just become blocked or done. */
export function noticeOf({ member, before }: FleetChange): Notice | undefined {
  if (!member?.link || !before) return undefined;
  const session = member.sessions.find(
    ({ id, state }) =>
      (state === "blocked" || state === "done") && before.sessions.find((old) => old.id === id)?.state !== state,
  );
  if (!session) return undefined;
  const { workspace, directory, id } = member.instance;
  return {
    title: cleanLine(`${workspace ?? directory.split("/").at(-1)} (${id})`, 80),
    body: cleanLine(`${session.label}: ${headline(session)}`, 200),
  };
}

/** The command that shows a notice, with its text only ever as arguments. Nothing if this desktop has no such tool. */
export function noticeCommand(desktop: Desktop, { title, body }: Notice): string[] | undefined {
  const tool = findTool(desktop, desktop.platform === "darwin" ? "osascript" : "notify-send");
  if (!tool) return undefined;
  if (desktop.platform === "darwin") {
    const script = ["on run argv", "display notification (item 2 of argv) with title (item 1 of argv)", "end run"];
    return [tool, ...script.flatMap((line) => ["-e", line]), "--", title, body];
  }
  // notify-send expands backslash escapes in the body, and most servers read it as markup.
  const plain = body.replaceAll("\\", "\\\\").replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;");
  return [tool, "--app-name=jackin", "--", title, plain];
}

interface NotifierOptions {
  /** Gets each notice where the desktop has no tool for them, as over SSH. */
  fallback?(notice: Notice): void;
  desktop?: Desktop;
  clock?: Clock;
}

/**
 * Tells the desktop of detached agents that need the operator; an attached one tells its own terminal.
 * Of several consoles and `events --notify`, only one speaks.
 */
export function notifyDesktop({ paths }: Pick<Host, "paths">, fleet: Fleet, options: NotifierOptions = {}): Cancel {
  const { desktop = thisDesktop, clock = systemClock, fallback } = options;
  const quiet = new Map<string, { held?: () => void; cancel: Cancel }>();
  let lock: ReturnType<typeof tryLock>;
  const show = (notice: Notice): void => {
    lock ??= tryLock(`${paths.root}/locks/notifier`);
    if (!lock) return;
    const command = noticeCommand(desktop, notice);
    if (command) startTool(desktop, command);
    else fallback?.(notice);
  };
  const tell = (id: string, notice: Notice): void => {
    const resting = quiet.get(id);
    if (resting) {
      resting.held = () => tell(id, notice);
      return;
    }
    const cancel = clock.after(QUIET_MS, () => {
      const held = quiet.get(id)?.held;
      quiet.delete(id);
      held?.();
    });
    quiet.set(id, { cancel });
    fleet.members
      .get(id)
      ?.link?.call(ListSessions, {})
      .then(({ attached }) => attached || show(notice))
      .catch(() => undefined);
  };
  const stop = fleet.changed.on((change) => {
    const notice = noticeOf(change);
    if (notice) tell(change.id, notice);
  });
  return () => {
    stop();
    for (const { cancel } of quiet.values()) cancel();
    lock?.[Symbol.dispose]();
  };
}
