import type { Clock } from "../../shared/clock.ts";
import { encodeInput } from "../../shared/input/encode.ts";
import { chord, pressOf } from "../../shared/input/keys.ts";
import type { Pane } from "../panes/pane.ts";

/** No agent gives it a meaning, or draws it by itself. */
const PROBE = "¤";
const PROBE_MS = 250;
const MAX_PROBES = 80;

/** Resolves to whether `holds` came true before the pane ended or the time was up. */
function until(pane: Pane, holds: () => boolean, clock: Clock, ms?: number): Promise<boolean> {
  if (pane.exit || holds()) return Promise.resolve(!pane.exit);
  return new Promise((resolve) => {
    const settle = (held: boolean): void => {
      for (const cancel of cancels) cancel?.();
      resolve(held);
    };
    const cancels = [
      pane.changed.on(() => holds() && settle(true)),
      pane.exited.on(() => settle(false)),
      ms === undefined ? undefined : clock.after(ms, () => settle(false)),
    ];
  });
}

/**
 * Resolves once an agent reads its keys. Some draw their input box first and drop what is typed meanwhile, for as long
 * as the machine is busy, so only an echo proves it: a character is typed until it shows, and then erased.
 */
export async function untilEchoing(pane: Pane, clock: Clock): Promise<void> {
  // A role's hooks run first, in line mode.
  await until(pane, () => pane.modes.bracketedPaste && pane.text() !== "", clock);
  const shows = (): boolean => pane.text().includes(PROBE);
  let probes = 0;
  for (; probes < MAX_PROBES && !pane.exit && !shows(); probes++) {
    pane.write(PROBE);
    await until(pane, shows, clock, PROBE_MS);
  }
  for (; probes > 0; probes--) pane.write(encodeInput(pressOf(chord("backspace")), pane.modes));
  await until(pane, () => !shows(), clock, MAX_PROBES * PROBE_MS);
}
