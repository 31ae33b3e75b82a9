import { existsSync, rmSync } from "node:fs";
import { join } from "node:path";
import { gitConfigPath, searchPath } from "../../shared/agents/handoff.ts";
import { AGENTS } from "../../shared/agents/registry.ts";
import { warn } from "../../shared/cli/output.ts";
import { messageOf } from "../../shared/errors.ts";
import { writeAtomic } from "../../shared/files.ts";
import { routeGh } from "./gh.ts";
import { gitConfig, gitWithTrailers } from "./git.ts";
import { keepIn, operatorMounts } from "./homes.ts";
import { installHooks } from "./hooks.ts";
import { PLACES, type Places, readPlan } from "./plan.ts";

const GH_HOME = ".config/gh/";

/** Runs at each start of the container, before any pane. Extends `env`, which panes inherit. */
export function setUpContainer(
  places: Places = PLACES,
  env: Record<string, string | undefined> = process.env,
  report: (problem: string) => void = warn,
): void {
  const { home, state, history } = places;
  const plan = readPlan(places);
  const mounts = operatorMounts(places);
  // The operator needs a pane most when something is wrong, so no failure here stops the daemon.
  const attempt = (what: string, work: () => void): void => {
    try {
      work();
    } catch (error) {
      report(`Could not ${what}: ${messageOf(error)}`);
    }
  };

  const agents = Object.values(AGENTS);
  for (const entry of [...agents.flatMap((agent) => agent.home), GH_HOME]) {
    attempt(`keep ~/${entry}`, () => keepIn({ home, entry, store: join(state, "home"), mounts, duplicate: "drop" }));
  }
  for (const locks of agents.flatMap((agent) => agent.locks ?? [])) {
    attempt(`clear ~/${locks}`, () => rmSync(join(state, "home", locks), { recursive: true, force: true }));
  }
  for (const entry of existsSync(history) ? agents.flatMap((agent) => agent.history) : []) {
    attempt(`keep ~/${entry}`, () => keepIn({ home, entry, store: history, mounts, duplicate: "leave" }));
  }
  attempt("point gh at the gateway", () => routeGh(join(home, GH_HOME, "config.yml"), env));
  attempt("install the role's hooks", () => installHooks(places, mounts));

  const PATH = env.PATH ?? "/usr/local/bin:/usr/bin:/bin";
  const bin = join(state, "bin");
  attempt("set up Git", () => {
    writeAtomic(gitConfigPath(state), gitConfig(env, Bun.which("gh", { PATH }) !== null), { durable: false });
    const git = plan.git.dco || plan.git.coauthor ? Bun.which("git", { PATH }) : null;
    if (git) writeAtomic(join(bin, "git"), gitWithTrailers(git, plan.git.dco), { mode: 0o755, durable: false });
    else rmSync(join(bin, "git"), { force: true });
  });
  env.PATH = searchPath(state, PATH);
  env.JACKIN_PATH = env.PATH;
}
