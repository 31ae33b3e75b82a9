import type { Entry } from "../../../shared/cli/command.ts";

/** Sibling commands share a file, and so most of their code. */
const mount = (name: "add" | "remove" | "list") => async () => ({ default: (await import("./mount.ts"))[name] });
const trust = (name: "grant" | "revoke" | "list") => async () => ({ default: (await import("./trust.ts"))[name] });
const auth = (name: "set" | "show") => async () => ({ default: (await import("./auth.ts"))[name] });
const env = (name: "set" | "unset" | "list") => async () => ({ default: (await import("./env.ts"))[name] });
const git = (name: "coauthorTrailer" | "dco") => async () => ({ default: (await import("./git.ts"))[name] });

export const config: Entry = {
  summary: "Change the settings of every workspace",
  examples: ["jackin config env set NPM_TOKEN '$NPM_TOKEN'", "jackin config trust grant acme/reviewer"],
  commands: {
    mount: {
      summary: "Folders that every container gets",
      examples: ["jackin config mount add gradle --src ~/.gradle --dst /home/agent/.gradle"],
      commands: {
        add: { summary: "Add or replace a global mount", load: mount("add") },
        remove: { summary: "Remove a global mount", load: mount("remove") },
        list: { summary: "List the global mounts", load: mount("list") },
      },
    },
    trust: {
      summary: "Which roles may be built",
      examples: ["jackin config trust grant acme/reviewer"],
      commands: {
        grant: { summary: "Trust a role", load: trust("grant") },
        revoke: { summary: "Stop trusting a role", load: trust("revoke") },
        list: { summary: "List the trusted roles", load: trust("list") },
      },
    },
    auth: {
      summary: "How agents get their logins",
      examples: ["jackin config auth set api_key --agent codex"],
      commands: {
        set: { summary: "Set an agent's credential mode", load: auth("set") },
        show: { summary: "Show every credential mode", load: auth("show") },
      },
    },
    env: {
      summary: "Environment values of every container",
      examples: ["jackin config env set EDITOR vim"],
      commands: {
        set: { summary: "Set a value", load: env("set") },
        unset: { summary: "Remove a value", load: env("unset") },
        list: { summary: "List the values as written", load: env("list") },
      },
    },
    git: {
      summary: "Trailers on commits made in containers",
      examples: ["jackin config git dco enable"],
      commands: {
        "coauthor-trailer": { summary: "Credit the agent with Co-authored-by", load: git("coauthorTrailer") },
        dco: { summary: "Add Signed-off-by", load: git("dco") },
      },
    },
  },
};
