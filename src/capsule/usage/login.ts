import { join } from "node:path";
import * as v from "valibot";
import { CREDENTIAL_FORMAT, credentialPath } from "../../shared/agents/handoff.ts";
import { AGENTS, type AgentName } from "../../shared/agents/registry.ts";
import { USAGE } from "../../shared/agents/usage/registry.ts";
import type { QuotaApi } from "../../shared/agents/usage/usage.ts";
import { readStored, readText } from "../../shared/files.ts";
import { jsonText } from "../../shared/json.ts";

export interface Subscription {
  kind: "subscription";
  api: QuotaApi;
  url: string;
  token: string;
  headers: Record<string, string>;
  label: string | null;
}

/** How an agent is signed in, as far as quota goes. */
export type Login = Subscription | { kind: "key" | "none" | "unreadable" | "unsupported" };

export interface LoginPlaces {
  home: string;
  config: string;
  env: Record<string, string | undefined>;
}

/** Picks the credential as the agent does: a variable outranks the login file. */
function chooseLogin(name: AgentName, { home, config, env: inherited }: LoginPlaces, now: number): Login {
  const api = USAGE[name]?.quota;
  if (!api) return { kind: "unsupported" };
  const { keys, login } = AGENTS[name];
  const credential = readStored(credentialPath(config, name), CREDENTIAL_FORMAT);
  const env = { ...inherited, ...credential?.env };
  for (const variable of credential?.unset ?? []) delete env[variable];
  const url = (env[api.baseUrl.variable]?.trim() || api.baseUrl.fallback).replace(/\/+$/, "") + api.path;
  const subscription = (token: string, content?: unknown, label?: string): Login => ({
    kind: "subscription",
    api,
    url,
    token: token.trim(),
    headers: api.headers(content),
    label: label ?? null,
  });

  const key = keys.find((variable) => env[variable.name]);
  if (key) return key.billing === "key" ? { kind: "key" } : subscription(env[key.name] ?? "");
  // The file comes first, since the agent renews it, and a sign-in in its pane replaces it.
  const file = v.safeParse(jsonText(v.unknown()), readText(join(home, login.folder, login.name)));
  const found = login.borrow?.(file.output, now) ?? login.borrow?.(credential?.login, now);
  if (!found?.tokens[0]) return { kind: "none" };
  return found.billing === "key" ? { kind: "key" } : subscription(found.tokens[0].value, found.content, found.account);
}

export function findLogin(name: AgentName, places: LoginPlaces, now: number): Login {
  try {
    return chooseLogin(name, places, now);
  } catch {
    return { kind: "unreadable" };
  }
}
