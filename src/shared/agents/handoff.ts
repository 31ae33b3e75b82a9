import * as v from "valibot";
import { CONTAINER } from "../container/paths.ts";
import { SHIMS } from "../container/tools.ts";
import type { AgentName } from "./registry.ts";

/** On every pane's PATH. It has one launcher for each cached agent. */
export const LAUNCHERS = `${CONTAINER.agents}/bin`;

/** The project's conversations, which all of its instances mount. */
export const HISTORY = "/jackin/history";

/** Git's system configuration, which the container writes. */
export function gitConfigPath(stateFolder: string): string {
  return `${stateFolder}/git-system-config`;
}

/** An instance's PATH: the Git wrapper, if there is one, the agents and the project's tools come first. */
export function searchPath(stateFolder: string, inherited: string): string {
  return `${stateFolder}/bin:${LAUNCHERS}:${SHIMS}:${inherited}:${CONTAINER.home}/.local/bin`;
}

const Credential = v.object({
  /** Given to this agent alone, so that one agent's key cannot outrank another's subscription. */
  env: v.record(v.string(), v.string()),
  /** Variables that would outrank the chosen credential. */
  unset: v.array(v.string()),
  login: v.optional(v.record(v.string(), v.unknown())),
  /** What the operator should do once the agent's server refuses it. */
  renewal: v.optional(v.string()),
});
export type Credential = v.InferOutput<typeof Credential>;

/** What the host hands one agent of an instance. */
export const CREDENTIAL_FORMAT = { name: "credential", version: 1, schema: Credential };

export function credentialPath(configFolder: string, agent: AgentName): string {
  return `${configFolder}/credentials/${agent}.json`;
}

/** The host's copy of the operator's own set-up, read-only: the index, and the files under `home`. */
export const PERSONAL = "/jackin/personal";

const PersonalIndex = v.object({
  /** Each file's path in the home, with a stamp that changes when it does. */
  files: v.record(v.string(), v.string()),
  /** What settings files gain, by path. */
  settings: v.record(v.string(), v.record(v.string(), v.unknown())),
  /** What was held back, and why. */
  omitted: v.record(v.string(), v.string()),
});
export type PersonalIndex = v.InferOutput<typeof PersonalIndex>;

export const PERSONAL_FORMAT = { name: "index of your set-up", version: 1, schema: PersonalIndex };
export const PERSONAL_INDEX = "index.json";

const Plan = v.object({
  /** The workspace's folders, which agents are told to trust. */
  folders: v.array(v.string()),
  /** Agent homes that jackin mounted itself. */
  mountedHomes: v.optional(v.array(v.string()), []),
  git: v.object({ dco: v.boolean(), coauthor: v.boolean() }),
  marketplaces: v.array(v.object({ source: v.string(), sparse: v.array(v.string()) })),
  plugins: v.array(v.string()),
});
export type SetupPlan = v.InferOutput<typeof Plan>;

/** What the host asks the container to set up. */
export const PLAN_FORMAT = { name: "set-up plan", version: 1, schema: Plan };

export function planPath(configFolder: string): string {
  return `${configFolder}/setup.json`;
}
