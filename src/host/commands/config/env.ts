import { defineCommand, formatFlag } from "../../../shared/cli/command.ts";
import { print } from "../../../shared/cli/output.ts";
import { editConfig } from "../../config/edit.ts";
import { conventionalUrl } from "../../roles/source.ts";
import { here, openConfig } from "./common.ts";
import {
  commentFlag,
  envPath,
  keyArgument,
  printEnv,
  printUnset,
  roleFlag,
  selectorOf,
  storedValue,
  valueArgument,
} from "./env-common.ts";

export const set = defineCommand({
  args: { key: keyArgument, value: valueArgument },
  flags: { role: roleFlag, comment: commentFlag },
  examples: [
    "jackin config env set EDITOR vim",
    "jackin config env set NPM_TOKEN '$NPM_TOKEN' --role acme/reviewer",
    "jackin config env set OPENAI_API_KEY op://Work/OpenAI/key",
  ],
  async run({ args, flags }) {
    const role = selectorOf(flags.role);
    const value = await storedValue(args.key, args.value);
    await editConfig(here().paths, (draft, config) => {
      // The Rust jackin refuses a role without an address.
      const url = role && !config.roles[role] && conventionalUrl(role);
      if (role && url) draft.set(["roles", role, "git"], url);
      draft.set(envPath(role, args.key), value, flags.comment);
    });
    print(`Set ${args.key.trim()}.`);
  },
});

export const unset = defineCommand({
  args: { key: keyArgument },
  flags: { role: roleFlag },
  examples: ["jackin config env unset EDITOR"],
  async run({ args, flags }) {
    const path = envPath(selectorOf(flags.role), args.key);
    printUnset(args.key, await editConfig(here().paths, (draft) => draft.remove(path)));
  },
});

export const list = defineCommand({
  flags: { role: roleFlag, format: formatFlag },
  examples: ["jackin config env list", "jackin config env list --role acme/reviewer"],
  async run({ flags }) {
    const { config } = await openConfig();
    const role = selectorOf(flags.role);
    printEnv(role === undefined ? config.env : config.roles[role]?.env, flags.format);
  },
});
