import { mkdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import * as v from "valibot";
import { AGENTS, type AgentName } from "../../shared/agents/registry.ts";
import { JackinError } from "../../shared/errors.ts";
import { readText, writeAtomic } from "../../shared/files.ts";
import { jsonText } from "../../shared/json.ts";
import { jwtClaims } from "../../shared/jwt.ts";
import { tryLock } from "../../shared/lock.ts";
import { registerSecret } from "../../shared/trace.ts";
import { withProgress } from "../cockpit/progress.ts";
import type { Paths } from "../system/paths.ts";
import { runFlow } from "./flow.ts";
import { saveShared, saveToken, storedPath } from "./store.ts";

const HOUR_MS = 3_600_000;
/** Anything shorter is only a part of a token. */
const SHORTEST_TOKEN = 40;

async function findProgram(paths: Paths, agent: AgentName, scratch: string): Promise<string> {
  const installed = Bun.which(agent);
  if (installed) return installed;
  const { fetchForHost } = await import("./program.ts");
  return withProgress({ title: `Fetching ${AGENTS[agent].title}`, plain: true }, (progress) =>
    progress.stage("agent", (stage) => fetchForHost({ paths, agent, scratch }, stage)),
  );
}

/**
 * Runs the agent's own sign-in with its folder moved to a scratch one, so that this machine's own login is neither
 * read nor changed. It needs a terminal, and resolves to a sentence that says where the result went.
 */
export async function signIn(paths: Paths, agent: AgentName, extra: readonly string[] = []): Promise<string> {
  const { title, hostSignIn: flow, login, keys } = AGENTS[agent];
  if (!flow || !login.folderVariable) throw new Error(`${title} has no sign-in on the host.`);
  const scratch = join(paths.root, "signing-in", agent);
  using lock = tryLock(`${scratch}.lock`);
  if (!lock)
    throw new JackinError("locked", `Another \`jackin login ${agent}\` is running.`, {
      fix: "Finish that one, or cancel it.",
    });
  const failed = (why: string): JackinError =>
    new JackinError("login-failed", `${title}'s sign-in ${why}, so nothing was stored.`, {
      fix: `Run \`jackin login ${agent}\` again.`,
    });
  const clear = (): void => rmSync(scratch, { recursive: true, force: true, maxRetries: 3 });
  clear();
  try {
    const home = join(scratch, "home");
    mkdirSync(home, { recursive: true, mode: 0o700 });
    for (const [name, text] of Object.entries(flow.files ?? {})) writeAtomic(join(home, name), text);
    const { code, token } = await runFlow({
      argv: [await findProgram(paths, agent, scratch), ...flow.arguments, ...extra],
      cwd: home,
      env: { ...Object.fromEntries(keys.map(({ name }) => [name, ""])), [login.folderVariable]: home },
      prefix: flow.kind === "token" ? flow.prefix : undefined,
    });
    if (code !== 0) throw failed(`ended with status ${code}`);
    const now = Date.now();
    if (flow.kind === "token") {
      if (!token || token.length < SHORTEST_TOKEN) throw failed("printed no token");
      registerSecret(token);
      const expires = now + flow.days * 24 * HOUR_MS;
      const place = await saveToken(paths, agent, { token, expires });
      return `Signed in to ${title} until ${new Date(expires).toISOString().slice(0, 10)}. The token is in ${place}.`;
    }
    const file = v.safeParse(jsonText(v.unknown()), readText(join(home, login.name)));
    const shared = file.success ? flow.split(file.output, process.env) : undefined;
    if (!shared) throw failed("left no subscription login");
    const expiry = jwtClaims(shared.accessToken)?.exp;
    await saveShared(paths, agent, { ...shared, issued: now, expires: expiry ? expiry * 1000 : now + HOUR_MS });
    const account = login.borrow?.(shared.file, now)?.account;
    return `Signed in to ${title}${account ? ` as ${account}` : ""}. The login is in ${storedPath(paths, agent)}, and gateways keep it fresh.`;
  } finally {
    clear();
  }
}
