import { existsSync, rmSync } from "node:fs";
import { join } from "node:path";
import * as v from "valibot";
import type { BorrowedLogin } from "../../shared/agents/agent.ts";
import { AGENT_NAMES, AGENTS, type AgentName } from "../../shared/agents/registry.ts";
import { JackinError, messageOf } from "../../shared/errors.ts";
import { readStored, writeStored } from "../../shared/files.ts";
import { LOGIN_FILE, LOGIN_FORMAT, LOGIN_LOCK, type SharedLogin } from "../../shared/gateway/config.ts";
import { withLock } from "../../shared/lock.ts";
import { registerSecret } from "../../shared/trace.ts";
import { loginFolder } from "../network/store.ts";
import type { Paths } from "../system/paths.ts";

export type StoredLogin =
  | { kind: "token"; variable: string; token: string; expires: number }
  /** `renewed` is the one among the login's tokens that gateways keep fresh. */
  | { kind: "shared"; login: BorrowedLogin; renewed: string };

export type SecretStore = Pick<typeof Bun.secrets, "get" | "set" | "delete">;

/** The agents that `jackin login` can sign in to. */
export const LOGIN_AGENTS: AgentName[] = AGENT_NAMES.filter((agent) => AGENTS[agent].hostSignIn);

/** Without `token`, the system's store has it. Only then is that asked, so other launches never wait on it. */
export const TOKEN_FORMAT = {
  name: "stored token",
  version: 1,
  schema: v.object({ expires: v.number(), token: v.optional(v.string()) }),
};
/** A gateway may be in the middle of a refresh. */
const LOCK_WAIT_MS = 60_000;

export function storedPath(paths: Paths, agent: AgentName): string {
  return join(loginFolder(paths, agent), AGENTS[agent].hostSignIn?.kind === "token" ? "token.json" : LOGIN_FILE);
}

const itemOf = (paths: Paths, agent: AgentName): { service: string; name: string } => ({
  service: "jackin",
  name: `${agent} in ${paths.root}`,
});

function locked<T>(paths: Paths, agent: AgentName, work: () => T | Promise<T>): Promise<T> {
  return withLock(join(loginFolder(paths, agent), LOGIN_LOCK), work, { timeoutMs: LOCK_WAIT_MS });
}

export async function readLogin(
  paths: Paths,
  agent: AgentName,
  now: number,
  store: SecretStore = Bun.secrets,
): Promise<StoredLogin | undefined> {
  const { hostSignIn: flow, login: file } = AGENTS[agent];
  if (!flow) return undefined;
  if (flow.kind === "shared") {
    const shared = readStored(storedPath(paths, agent), LOGIN_FORMAT);
    const login = shared && file.borrow?.(shared.file, now);
    const renewed = login?.tokens[0]?.value;
    return login && renewed ? { kind: "shared", login: { ...login, expires: undefined }, renewed } : undefined;
  }
  const record = readStored(storedPath(paths, agent), TOKEN_FORMAT);
  if (!record) return undefined;
  const token = record.token ?? (await store.get(itemOf(paths, agent)));
  if (!token) throw new Error("the system's secret store no longer has it");
  registerSecret(token);
  return { kind: "token", variable: flow.variable, token, expires: record.expires };
}

/** Resolves to where it went. */
export function saveToken(
  paths: Paths,
  agent: AgentName,
  { token, expires }: { token: string; expires: number },
  store: SecretStore = Bun.secrets,
): Promise<string> {
  const path = storedPath(paths, agent);
  return locked(paths, agent, async () => {
    const inSystem = await store.set({ ...itemOf(paths, agent), value: token }).then(
      () => true,
      () => false,
    );
    writeStored(path, TOKEN_FORMAT, inSystem ? { expires } : { expires, token });
    return inSystem ? "the system's secret store" : path;
  });
}

export function saveShared(paths: Paths, agent: AgentName, login: SharedLogin): Promise<void> {
  return locked(paths, agent, () => writeStored(storedPath(paths, agent), LOGIN_FORMAT, login));
}

/** False if there was none. The folder stays, since running gateways mount it. */
export async function removeLogin(paths: Paths, agent: AgentName, store: SecretStore = Bun.secrets): Promise<boolean> {
  const path = storedPath(paths, agent);
  if (!existsSync(path)) return false;
  await locked(paths, agent, async () => {
    if (AGENTS[agent].hostSignIn?.kind === "token") {
      await store.delete(itemOf(paths, agent)).catch((cause: unknown) => {
        if (readStored(path, TOKEN_FORMAT)?.token) return;
        throw new JackinError(
          "secret-store",
          `The system's secret store did not remove the token: ${messageOf(cause)}`,
          {
            fix: "Unlock it, or run this in your desktop session.",
            cause,
          },
        );
      });
    }
    rmSync(path, { force: true });
  });
  return true;
}
