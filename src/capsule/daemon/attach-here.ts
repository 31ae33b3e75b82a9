import { attach } from "../../shared/attach/attach.ts";
import type { AttachOptions } from "../../shared/attach/options.ts";
import { reportOutcome } from "../../shared/attach/outcome.ts";
import { JackinError } from "../../shared/errors.ts";
import { dialOperator } from "./dial.ts";
import { places } from "./places.ts";

/** Attaches this terminal to the local daemon, and gives the command's exit status. */
export async function attachHere(options: Pick<AttachOptions, "open" | "focus">): Promise<number> {
  const name = "jackin-capsule attach";
  if (process.env.JACKIN_STATUS_SOCKET === places().agentSocket) {
    throw new JackinError("nested", "This terminal is a pane of that capsule, so it cannot show it.", {
      fix: "Open tabs from the palette, or attach from another terminal.",
    });
  }
  return reportOutcome(await attach(await dialOperator(), { name, ...options }), name);
}
