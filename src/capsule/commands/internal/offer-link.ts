import { defineCommand } from "../../../shared/cli/command.ts";
import { usageError } from "../../../shared/errors.ts";
import { OfferLink } from "../../../shared/protocol/messages/ports.ts";
import { ask } from "../../daemon/dial.ts";

export default defineCommand({
  description: "`$BROWSER` and `xdg-open` run this. Nothing opens until the operator chooses the link.",
  rest: "URL",
  examples: ["jackin-capsule offer-link -- http://localhost:3000"],
  async run({ rest }) {
    // Callers put a browser's own options first.
    const url = rest.findLast((word) => !word.startsWith("-"));
    if (!url) throw usageError("No link was given.", "Give one URL.");
    await ask("anyone", OfferLink, { url });
  },
});
