import { cancelled, JackinError } from "../../shared/errors.ts";
import { cleanLine, shellQuote } from "../../shared/text.ts";
import { redact } from "../../shared/trace.ts";
import { editConfig } from "../config/edit.ts";
import type { Paths } from "../system/paths.ts";
import { confirm, isInteractive } from "../terminal/prompts.ts";
import { changesSinceTrust, type LocalRole, trustContents } from "./local.ts";
import type { Role } from "./role.ts";

const SHOWN_FILES = 5;
const RISK = "Its Dockerfile and hooks will run with your mounts, your environment values and your agents' logins.";

/** Records the address too, so that the grant is for this repository and the Rust jackin can read the entry. */
export function recordTrust(paths: Paths, selector: string, url: string, trusted: boolean): Promise<void> {
  return editConfig(paths, (draft) => {
    draft.set(["roles", selector, "git"], url);
    draft.set(["roles", selector, "trusted"], trusted);
  });
}

function someOf(paths: readonly string[]): string {
  const more = paths.length - SHOWN_FILES;
  return cleanLine(paths.slice(0, SHOWN_FILES).join(", "), 300) + (more > 0 ? ` and ${more} more` : "");
}

/** An agent may have written these files, so trust lasts only while they stay the same. */
async function trustLocal(role: Role, local: LocalRole, paths: Paths): Promise<void> {
  const { selector, source, recipe } = role;
  const changes = changesSinceTrust(paths, local);
  if (changes?.length === 0) return;
  if (!role.trusted) {
    const what = source.kind === "folder" ? `the role in ${cleanLine(selector)}` : "this project's devcontainer";
    const detail = [
      changes ? `Changed since you trusted it: ${someOf(changes)}` : `Files: ${someOf(Object.keys(local.contents))}`,
      ...(recipe?.setup ?? [])
        .slice(0, SHOWN_FILES)
        .map((argv) => `Runs: ${cleanLine((argv[0] === "/bin/sh" ? argv.slice(2) : argv).join(" "), 200)}`),
    ].join("\n");
    if (!isInteractive()) {
      throw new JackinError("untrusted-role", `You have not trusted ${what} as it is now.`, {
        detail,
        fix: `Read it, then run \`jackin config trust grant ${shellQuote(selector)}\`${recipe ? " in the project" : ""}.`,
      });
    }
    const risk = recipe
      ? "Its image and commands will run with your mounts, environment values and agents' logins."
      : RISK;
    if (!(await confirm({ message: `Trust ${what}?`, detail: `${detail}\n${risk}` }))) throw cancelled();
  }
  trustContents(paths, local);
}

/** Call before any build or env prompt. Asks about an untrusted role once, and about a branch every time. */
export async function ensureTrusted(role: Role, paths: Paths): Promise<void> {
  const { selector, source, trusted, commit, local } = role;
  if (local) return trustLocal(role, local, paths);
  if (source.kind !== "git") return;
  const origin = `Source: ${cleanLine(redact(source.url))} at ${commit?.slice(0, 7)}`;
  if (!trusted) {
    if (!isInteractive()) {
      throw new JackinError("untrusted-role", `The role ${selector} is not trusted yet.`, {
        detail: origin,
        fix: `Read it, then run \`jackin config trust grant ${selector}\`.`,
      });
    }
    if (!(await confirm({ message: `Trust the role ${selector}?`, detail: `${origin}\n${RISK}` }))) throw cancelled();
    await recordTrust(paths, selector, source.url, true);
  }
  if (source.branch === undefined) return;
  if (!isInteractive()) {
    throw new JackinError("untrusted-role", "A role branch is confirmed at every launch, and there is no terminal.", {
      fix: "Run the command in a terminal, or leave out --role-branch.",
    });
  }
  const detail = `${origin}\nA branch may hold changes that nobody has reviewed. ${RISK}`;
  if (!(await confirm({ message: `Use branch ${source.branch} of ${selector}?`, detail }))) throw cancelled();
}
