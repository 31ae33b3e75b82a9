import { note } from "../cli/output.ts";
import { EXIT, JackinError } from "../errors.ts";
import type { Goodbye } from "../protocol/messages/attach.ts";
import { cleanLine } from "../text.ts";
import { type AttachOutcome, ENDING_SIGNALS } from "./options.ts";

const MAX_ROWS = 12;

export function cleanGoodbye(goodbye: Goodbye): Goodbye {
  switch (goodbye.reason) {
    case "displaced":
      return { ...goodbye, by: cleanLine(goodbye.by, 200) };
    case "stopped":
      return { ...goodbye, message: cleanLine(goodbye.message, 1000) };
    case "failed": {
      const rows = goodbye.rows.slice(-MAX_ROWS).map((row) => /^ {0,80}/.exec(row)?.[0] + cleanLine(row, 1000));
      return { ...goodbye, message: cleanLine(goodbye.message, 1000), rows };
    }
    default:
      return goodbye;
  }
}

/** Tells the operator how the loop ended, and gives the exit status; a failure is thrown. `again` reattaches. */
export function reportOutcome(outcome: AttachOutcome, again: string): number {
  switch (outcome.reason) {
    case "ended":
      return EXIT.ok;
    case "detached":
      note(`Detached. Everything keeps running; \`${again}\` brings you back.`);
      return EXIT.ok;
    case "displaced":
      note(`Displaced: ${outcome.by} attached, and only one terminal can.\n\`${again}\` takes it back.`);
      return EXIT.displaced;
    case "hangup":
      return 128 + ENDING_SIGNALS[outcome.signal];
    case "failed":
      throw new JackinError("session-failed", outcome.message, { detail: outcome.rows.join("\n") });
    case "stopped":
      throw new JackinError("capsule-stopped", outcome.message);
    case "lost":
      throw new JackinError("connection-lost", outcome.message, { fix: `Try \`${again}\`.` });
  }
}
