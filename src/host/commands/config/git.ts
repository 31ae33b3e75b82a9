import { type Command, defineCommand } from "../../../shared/cli/command.ts";
import { print } from "../../../shared/cli/output.ts";
import { editConfig } from "../../config/edit.ts";
import { here } from "./common.ts";

function toggle(key: string, trailer: string): Command {
  return defineCommand({
    args: { state: { help: "Whether commits get it", choices: ["enable", "disable"], required: true } },
    examples: [`jackin config git ${key.replace("_", "-")} enable`],
    async run({ args }) {
      const enabled = args.state === "enable";
      await editConfig(here().paths, (draft) => draft.set(["git", key], enabled));
      print(`${trailer} is ${args.state}d for commits in new instances.`);
    },
  });
}

export const coauthorTrailer = toggle("coauthor_trailer", "Co-authored-by");
export const dco = toggle("dco", "Signed-off-by");
