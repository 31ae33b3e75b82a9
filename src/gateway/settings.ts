import { statSync } from "node:fs";
import { JackinError } from "../shared/errors.ts";
import { readStored } from "../shared/files.ts";
import {
  GRANTS_FILE,
  GRANTS_FORMAT,
  type GuardedSecret,
  SETTINGS_FILE,
  SETTINGS_FORMAT,
} from "../shared/gateway/config.ts";
import { Dialer } from "./dial.ts";
import { type Policy, policyOf } from "./policy.ts";

export interface Current {
  policy: Policy;
  secrets: GuardedSecret[];
  dialer: Dialer;
}

/** Gives what the host's files say at this moment, so that a change holds from the next connection on. */
export function liveSettings(folder: string): () => Current {
  const [settingsPath, grantsPath] = [`${folder}/${SETTINGS_FILE}`, `${folder}/${GRANTS_FILE}`];
  let cached: { stamp: string; current: Current } | undefined;
  return () => {
    const stats = [settingsPath, grantsPath].map((path) => statSync(path, { throwIfNoEntry: false }));
    const stamp = stats.map((stat) => `${stat?.ino} ${stat?.size} ${stat?.ctimeMs}`).join();
    if (cached?.stamp === stamp) return cached.current;
    const settings = readStored(settingsPath, SETTINGS_FORMAT);
    if (!settings) throw new JackinError("no-settings", `${settingsPath} is missing`);
    const policy = policyOf(settings, readStored(grantsPath, GRANTS_FORMAT) ?? { allow: [], deny: [] });
    cached = { stamp, current: { policy, secrets: settings.secrets, dialer: new Dialer(settings.upstream) } };
    return cached.current;
  };
}
