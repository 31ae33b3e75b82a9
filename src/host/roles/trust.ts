import { cancelled, JackinError } from "../../shared/errors.ts";
import { cleanLine } from "../../shared/text.ts";
import { redact } from "../../shared/trace.ts";
import { editConfig } from "../config/edit.ts";
import type { Paths } from "../system/paths.ts";
import { confirm, isInteractive } from "../terminal/prompts.ts";
import type { Role } from "./role.ts";

const RISK = "Its Dockerfile and hooks will run with your mounts, your environment values and your agents' logins.";

/** Records the address too, so that the grant is for this repository and the Rust jackin can read the entry. */
export function recordTrust(paths: Paths, selector: string, url: string, trusted: boolean): Promise<void> {
  return editConfig(paths, (draft) => {
    draft.set(["roles", selector, "git"], url);
    draft.set(["roles", selector, "trusted"], trusted);
  });
}

/** Call before any build or env prompt. Asks about an untrusted role once, and about a branch every time. */
export async function ensureTrusted({ selector, source, trusted, commit }: Role, paths: Paths): Promise<void> {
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
