import { defineCommand, formatFlag } from "../../../shared/cli/command.ts";
import { printJson } from "../../../shared/cli/output.ts";
import { ReadUsage } from "../../../shared/protocol/messages/usage.ts";
import { accountJson } from "../../../shared/usage/json.ts";
import { ask } from "../../daemon/dial.ts";

export default defineCommand({
  description: "Prints JSON. A provider is asked only if its figures are over five minutes old.",
  flags: { format: formatFlag },
  examples: ["jackin-capsule usage accounts"],
  async run() {
    const { accounts } = await ask("anyone", ReadUsage, { quota: "wait" });
    printJson({ accounts: accounts.map(accountJson) });
  },
});
