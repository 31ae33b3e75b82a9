import { AGENT_NAMES } from "../../../shared/agents/registry.ts";
import { defineCommand, formatFlag } from "../../../shared/cli/command.ts";
import { print, printJson } from "../../../shared/cli/output.ts";
import { editConfig } from "../../config/edit.ts";
import { AUTH_MODES } from "../../config/schema.ts";
import { effectiveSettings } from "../../config/settings.ts";
import { DEFAULT_ROLE } from "../../roles/source.ts";
import { here, openConfig, printTable } from "./common.ts";

export const set = defineCommand({
  description: [
    "sync uses the host's login. api_key and oauth_token (Claude only) use a value from `jackin config env`.",
    "ignore passes nothing in. github takes sync, token or ignore.",
  ].join("\n"),
  args: { mode: { help: "The credential mode", choices: [...AUTH_MODES, "token"], required: true } },
  flags: { agent: { value: "AGENT", choices: [...AGENT_NAMES, "github"], help: "Whose mode (default: claude)" } },
  examples: ["jackin config auth set sync", "jackin config auth set api_key --agent codex"],
  async run({ args, flags: { agent = "claude" } }) {
    await editConfig(here().paths, (draft) => draft.set([agent, "auth_forward"], args.mode));
    print(`Set the credential mode of ${agent} to ${args.mode}.`);
  },
});

export const show = defineCommand({
  flags: { format: formatFlag },
  examples: ["jackin config auth show"],
  async run({ flags }) {
    const { agents, github } = effectiveSettings({ config: (await openConfig()).config, role: DEFAULT_ROLE });
    const data = [
      ...Object.entries(agents).map(([agent, { mode, sourceDir }]) => ({ agent, mode, source_dir: sourceDir ?? null })),
      { agent: "github", mode: github.mode, source_dir: null },
    ];
    if (flags.format === "json") return printJson({ data });
    const rows = data.map(({ agent, mode, source_dir }) => [agent, source_dir ? `${mode} (from ${source_dir})` : mode]);
    printTable(["Agent", "Mode"], rows, "");
  },
});
