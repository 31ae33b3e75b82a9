import { defineCommand, formatFlag } from "../../../shared/cli/command.ts";
import { print, warn } from "../../../shared/cli/output.ts";
import { editWorkspace } from "../../config/edit.ts";
import { loadWorkspace } from "../../config/load.ts";
import { here, openConfig } from "../config/common.ts";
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
} from "../config/env-common.ts";
import { nameArgument } from "./common.ts";

export const set = defineCommand({
  args: { workspace: nameArgument, key: keyArgument, value: valueArgument },
  flags: { role: roleFlag, comment: commentFlag },
  examples: ["jackin workspace env set shop NODE_ENV test", "jackin workspace env set shop NPM_TOKEN '$SHOP_TOKEN'"],
  async run({ args, flags }) {
    const path = envPath(selectorOf(flags.role), args.key);
    const value = await storedValue(args.key, args.value);
    await editWorkspace(here().paths, args.workspace, (draft) => draft.set(path, value, flags.comment));
    print(`Set ${args.key.trim()}.`);
  },
});

export const unset = defineCommand({
  args: { workspace: nameArgument, key: keyArgument },
  flags: { role: roleFlag },
  examples: ["jackin workspace env unset shop NODE_ENV"],
  async run({ args, flags }) {
    const path = envPath(selectorOf(flags.role), args.key);
    printUnset(args.key, await editWorkspace(here().paths, args.workspace, (draft) => draft.remove(path)));
  },
});

export const list = defineCommand({
  args: { workspace: nameArgument },
  flags: { role: roleFlag, format: formatFlag },
  examples: ["jackin workspace env list shop"],
  async run({ args, flags }) {
    const { paths, config } = await openConfig();
    const workspace = await loadWorkspace(paths, config, args.workspace, warn);
    const role = selectorOf(flags.role);
    printEnv(role === undefined ? workspace.env : workspace.roles[role]?.env, flags.format);
  },
});
