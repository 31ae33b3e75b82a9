import { join } from "node:path";
import { writeAtomic } from "../../../shared/files.ts";
import { type RunOptions, run } from "../../../shared/process.ts";
import type { Step } from "./launch.ts";

const FILE = "gitconfig";

interface Identity {
  name?: string;
  email?: string;
}

async function readIdentity(flags: string[], options: RunOptions): Promise<Identity> {
  const argv = ["git", "config", ...flags, "--null", "--get-regexp", String.raw`^user\.(name|email)$`];
  const result = await run(argv, { timeoutMs: 3000, ...options }).catch(() => undefined);
  const entries = result?.stdout.matchAll(/user\.(name|email)\n([^\0]+)\0/g) ?? [];
  return Object.fromEntries([...entries].map(([, key, value]) => [key, value]));
}

/**
 * Who the operator commits as. In the project only their own global file is read, for its `includeIf` rules:
 * the repository's file is the agent's to write, and a shared mount shows it to the container anyway.
 */
async function hostIdentity(directory: string): Promise<Identity> {
  const [anywhere, here] = await Promise.all([
    readIdentity([], { cwd: "/" }),
    readIdentity(["--global", "--includes"], { cwd: directory }),
  ]);
  const { GIT_AUTHOR_NAME, GIT_AUTHOR_EMAIL, EMAIL } = process.env;
  return {
    name: GIT_AUTHOR_NAME || (here.name ?? anywhere.name),
    email: GIT_AUTHOR_EMAIL || (here.email ?? anywhere.email ?? EMAIL),
  };
}

function quote(value: string): string {
  return `"${value.replace(/["\\]/g, "\\$&").replace(/[\r\n]+/g, " ")}"`;
}

/** The container's system-wide Git settings include this, so a repository's own identity still wins. */
function gitConfig(identity: Identity): string {
  const entries = Object.entries(identity).flatMap(([key, value]) => (value ? [`\t${key} = ${quote(value)}\n`] : []));
  return `[user]\n${entries.join("")}`;
}

export const identityStep: Step = {
  name: "identity",
  async run({ plan, folders }, stage) {
    const identity = await hostIdentity(plan.project.directory);
    if (identity.name && identity.email) stage.update(`${identity.name} <${identity.email}>`);
    else
      stage.warn(
        "Git has no user.name and user.email here, so commits inside need them set: see `git config --global`.",
      );
    writeAtomic(join(folders.config, FILE), gitConfig(identity), { mode: 0o644, durable: false });
    return {};
  },
};
