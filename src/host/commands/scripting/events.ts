import { defineCommand } from "../../../shared/cli/command.ts";
import { note, printJson } from "../../../shared/cli/output.ts";
import type { Manifest } from "../../instances/manifest.ts";
import { parseSelector } from "../../instances/selector.ts";
import { eventsOf } from "../../operations/fleet/events.ts";
import { Fleet } from "../../operations/fleet/fleet.ts";
import { notifyDesktop } from "../../operations/fleet/notifier.ts";
import { type Host, openHost } from "../../operations/host.ts";
import { matchSelector, nothingMatches } from "../../operations/select.ts";
import { parseSession, selector } from "./common.ts";

/** A role also means its instances that start later. */
function selected(host: Host, typed: string): (instance: Manifest) => boolean {
  const { exact, instances } = matchSelector(host, typed);
  if (instances.length === 0) throw nothingMatches(typed);
  const { text } = parseSelector(typed);
  return ({ id, role }) => (exact ? id === instances[0]?.id : role.selector === text || role.name === text);
}

export default defineCommand({
  description: "One JSON object a line, until it is interrupted: first every present state, then each change.",
  args: { selector: { help: `${selector.help} (default: all)` } },
  flags: {
    notify: { help: "Tell the desktop when a detached agent is blocked or done" },
    session: { value: "N", help: "Leave out the other sessions" },
    format: { choices: ["json"], help: "The only format" },
  },
  examples: ["jackin events", "jackin events --notify > /dev/null &"],
  async run({ args, flags }) {
    const session = parseSession(flags.session);
    const host = openHost();
    const include = args.selector === undefined ? undefined : selected(host, args.selector);
    const fleet = new Fleet(host, { signal: new AbortController().signal, include });
    fleet.changed.on((change) => {
      for (const event of eventsOf(change)) {
        const wanted = session === undefined || !("session" in event) || event.session === session;
        if (wanted) printJson({ at: new Date().toJSON(), ...event });
      }
    });
    if (flags.notify) notifyDesktop(host, fleet, { fallback: ({ title, body }) => note(`${title}: ${body}`) });
    await fleet.start();
    await new Promise<never>(() => undefined);
  },
});
