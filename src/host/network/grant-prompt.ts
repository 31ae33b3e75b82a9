import { isIP } from "node:net";
import { codeOf, JackinError } from "../../shared/errors.ts";
import { formatTarget, parseTarget } from "../../shared/gateway/rules.ts";
import type { Bridge } from "../affordances/bridge.ts";
import type { Manifest } from "../instances/manifest.ts";
import type { Host } from "../operations/host.ts";
import { select } from "../terminal/prompts.ts";
import { changeRule, requireAllowlist } from "./rules.ts";

/** Asks on a screen that the capsule cannot draw on. No is preselected, so that a stray Enter grants nothing. */
export async function askForGrant({ session }: Bridge, host: Host, instance: Manifest, typed: string): Promise<string> {
  const target = parseTarget(typed);
  if (!target) throw new JackinError("bad-target", "That is not a host and port.");
  requireAllowlist(host, instance);
  const entry = formatTarget(target);
  const question = {
    message: `Let instance ${instance.id} reach ${entry}?`,
    detail: `Whatever the agent can read, it can then send there.${isIP(target.host) ? " A bare address may be this machine, or one on your own network." : ""}`,
    options: [
      { label: "No", value: "no" },
      { label: "Allow for this instance", value: "instance" },
      ...(instance.workspace ? [{ label: `Allow for workspace ${instance.workspace}`, value: "workspace" }] : []),
    ],
  };
  const answer = await session
    .suspend(() => select(question))
    .catch((error: unknown) => (codeOf(error) === "cancelled" ? "no" : Promise.reject(error)));
  if (answer === "no") return `${entry} stays blocked.`;
  return changeRule(host, instance, { decision: "allow", entry, workspace: answer === "workspace" });
}
