import { AGENTS, isAgentName } from "../../shared/agents/registry.ts";
import type { Cancel, Clock } from "../../shared/clock.ts";
import { encodeInput, encodePaste } from "../../shared/input/encode.ts";
import { chord, pressOf } from "../../shared/input/keys.ts";
import type { Pane } from "../panes/pane.ts";
import type { Status } from "../status/status.ts";

/** Agents take an Enter that comes hard on a paste for a part of it. */
const ENTER_DELAY_MS = 150;
/** An agent that takes pastes is ready once it has drawn nothing for this long, or, if it animates, after the limit. */
const QUIET_MS = 700;
const ANIMATION_LIMIT_MS = 4000;

interface TypingParts {
  status: Pick<Status, "of" | "expectTurn">;
  clock: Clock;
}

/** The top of a pane's screen at some moment. */
export interface Place {
  epoch: number;
  line: number;
}

const typedAt = new WeakMap<Pane, Place>();

export function placeOf({ epoch, screenLine }: Pane): Place {
  return { epoch, line: screenLine };
}

/** Where the answer to the last text that a script sent begins. */
export function lastTyped(pane: Pane): Place | undefined {
  return typedAt.get(pane);
}

/** Hands text to a pane for a script. Resolves once the Enter is on its way. */
export async function typeInto(
  pane: Pane,
  { text, paste, enter }: { text: string; paste: boolean; enter: boolean },
  { status, clock }: TypingParts,
): Promise<void> {
  typedAt.set(pane, placeOf(pane));
  if (text && !pane.write(paste ? encodePaste(text, pane.modes) : text)) await pane.drained();
  if (!enter) return;
  if (text && status.of(pane).agent) await new Promise<void>((resolve) => clock.after(ENTER_DELAY_MS, resolve));
  status.expectTurn(pane);
  pane.write(encodeInput(pressOf(chord("enter")), pane.modes));
}

/** Types the first prompt of an agent that takes none as an argument, once it is there to read it. */
export function typeFirstPrompt(pane: Pane, prompt: string | undefined, parts: TypingParts): void {
  if (prompt === undefined || !pane.agent || !isAgentName(pane.agent) || !AGENTS[pane.agent].promptIsTyped) return;
  const { clock } = parts;
  let quiet: Cancel | undefined;
  let limit: Cancel | undefined;
  const stop = (): void => {
    for (const cancel of [quiet, limit, ...listeners]) cancel?.();
  };
  const type = (): void => {
    stop();
    void typeInto(pane, { text: prompt, paste: true, enter: true }, parts);
  };
  const listeners = [
    pane.exited.on(stop),
    pane.changed.on(() => {
      // A role's hooks run first, in line mode, and would swallow the text.
      if (!pane.modes.bracketedPaste || !pane.text()) return;
      quiet?.();
      quiet = clock.after(QUIET_MS, type);
      limit ??= clock.after(ANIMATION_LIMIT_MS, type);
    }),
  ];
}
