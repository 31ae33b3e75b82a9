import { defineCommand } from "../../shared/cli/command.ts";
import { JackinError } from "../../shared/errors.ts";
import { fitsConsole, SMALLEST_CONSOLE } from "../terminal/size.ts";

export default defineCommand({
  description:
    "Lists every instance, those that need you first, beside a live preview. From there you attach, answer, launch, " +
    "review, merge, eject and recover; `?` lists the keys. On a terminal, `jackin` alone opens it too.",
  examples: ["jackin console"],
  async run() {
    if (!fitsConsole()) {
      const { cols, rows } = SMALLEST_CONSOLE;
      throw new JackinError("no-terminal", `The console needs a terminal of at least ${cols}×${rows}.`, {
        fix: "Run it in one, or use `jackin status` and `jackin events`.",
      });
    }
    const [{ runConsole }, { openHost }] = await Promise.all([
      import("../console/console.ts"),
      import("../operations/host.ts"),
    ]);
    return runConsole(openHost());
  },
});
